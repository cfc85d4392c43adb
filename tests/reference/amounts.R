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
