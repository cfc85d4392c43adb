# Curves weighted by an amount, with robust intervals. The data is synthetic.
library(survival)
library(jsonlite)
set.seed(13)
dir.create("amounts", showWarnings = FALSE)

save_case <- function(name, n, digits, late, followed) {
  weight <- round(rlnorm(n, 3, 1.2), 2)
  life <- round(rexp(n, 0.1 * (weight / 20)^-0.3), digits) + 1
  seen <- round(runif(n, 2, followed), digits)
  rows <- data.frame(duration = pmin(life, seen), event = as.integer(life <= seen), weight, entry = 0)
  if (late) rows$entry <- floor(rows$duration * runif(n) * (runif(n) < 0.5))
  # The call holds the rows themselves, because residuals() evaluates it again elsewhere.
  fit <- eval(bquote(survfit(Surv(entry, duration, event) ~ 1, .(cbind(rows, id = seq_len(n))),
                             weights = weight, id = id, robust = TRUE, conf.type = "log-log")))
  table <- summary(fit)
  # The area up to time 10, and its error from each person's influence on the curve.
  widths <- diff(pmin(c(fit$time, Inf), 10))
  influence <- weight * (residuals(fit, times = fit$time, weighted = FALSE) %*% widths)
  answers <- list(time = table$time, survival = table$surv, std_err = table$std.err,
                  lower = table$lower, upper = table$upper,
                  median = unname(unlist(quantile(fit, 0.5))),
                  area = fit$time[1] + sum(fit$surv * widths), area_std_err = sqrt(sum(influence^2)))
  write.csv(rows, file.path("amounts", paste0(name, ".csv")), row.names = FALSE)
  write_json(answers, file.path("amounts", paste0(name, ".json")), digits = NA, na = "null")
}

save_case("ties", 150, 0, FALSE, 30)
save_case("few_ties", 60, 2, FALSE, 30)
save_case("late_entry", 150, 0, TRUE, 30)
save_case("all_leave", 30, 0, FALSE, 1e5)

# An order log, and rows of several people, as files to be read.
dir.create("amount_files", showWarnings = FALSE)
weighted_curve <- function(people) {
  table <- summary(survfit(Surv(duration, event) ~ 1, people, weights = weight, robust = TRUE,
                           id = seq_len(nrow(people)), conf.type = "log-log"))
  list(time = table$time, survival = table$surv, lower = table$lower, upper = table$upper)
}
save_file <- function(name, rows, answers) {
  write.csv(rows, file.path("amount_files", paste0(name, ".csv")), row.names = FALSE, quote = FALSE)
  write_json(answers, file.path("amount_files", paste0(name, ".json")), digits = NA, na = "null")
}

last <- 150
orders <- do.call(rbind, lapply(1:70, function(customer) {
  day <- sample(0:135, 1) + cumsum(c(0, rgeom(rpois(1, 4), 1 / 14)))
  data.frame(customer, day, price = round(rlnorm(length(day), 3, 0.8), 2))
}))
orders <- rbind(orders[orders$day <= last, ], data.frame(customer = 71, day = last, price = 5))
judged <- Filter(function(own) min(own$day) <= last - 30, split(orders, orders$customer))
people <- do.call(rbind, lapply(judged, function(own) {
  start <- min(own$day)
  end <- own$day[which(c(diff(own$day), Inf) > 30)[1]]
  week <- (own$day - start) %/% 7
  data.frame(duration = min(end, last - 30) - start, event = end <= last - 30,
             weight = sum(own$price[own$day == start]), weeks = (last + 1 - start) %/% 7,
             first = sum(own$price[week == 0]), later = sum(own$price[week == 5]))
}))
# A ratio of sums is a weighted mean of ratios, whose robust error is the delta method's.
retention <- function(paid) with(people[people$weeks > 5, ], {
  fit <- lm(paid(later, first) / first ~ 1, weights = first)
  error <- sqrt(sum((first * residuals(fit))^2)) / sum(first)
  unname(coef(fit)) + c(0, -1, 1) * qnorm(0.975) * error
})
save_file("orders", with(orders, data.frame(customer, date = as.Date("2024-01-01") + day, price)),
          c(weighted_curve(people), list(net = retention(function(later, first) later),
                                         gross = retention(pmin))))

rows <- expand.grid(months = 1:6, churned = 0:1, fee = c(9.5, 49, 400))
rows$count <- 1 + rpois(nrow(rows), 60 / sqrt(rows$fee))
rows$mrr <- rows$fee * rows$count
each <- rows[rep(seq_len(nrow(rows)), rows$count), ]
save_file("counted", rows,
          weighted_curve(with(each, data.frame(duration = months, event = churned, weight = fee))))
