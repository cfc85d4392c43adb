# Rewrites regression/. Run from this folder: Rscript regression.R
suppressMessages({library(survival); library(jsonlite)})
dir.create("regression", showWarnings = FALSE)

strict <- coxph.control(eps = 1e-11, iter.max = 60)

# Synthetic people with three traits and three reasons for leaving.
people <- function(n, digits, late = FALSE, counted = FALSE) {
  d <- data.frame(plan = sample(c("plus", "basic", "team"), n, TRUE), age = round(runif(n, 18, 70)),
                  spend = round(rlnorm(n), 2))
  life <- rexp(n, 0.1 * exp(0.5 * (d$plan == "plus") - 0.02 * (d$age - 40) + 0.1 * d$spend))
  seen <- runif(n, 2, 25)
  entry <- if (late) round(runif(n, 0, 6), digits) * rbinom(n, 1, 0.5) else 0
  d$duration <- round(entry + round(pmin(life, seen), digits) + 10^-digits, digits)
  d$event <- as.integer(life <= seen)
  d$reason <- ifelse(d$event == 1, sample(c("price", "moved", "service"), n, TRUE, 3:1), "")
  if (late) d$entry <- entry
  if (counted) d$count <- sample(c(0:4, 40), n, TRUE)
  d
}

answer <- function(name, d) {
  write.csv(d, file.path("regression", paste0(name, ".csv")), row.names = FALSE, quote = FALSE)
  newcomers <- d[1:4, ]
  if (!is.null(d$count)) d <- d[rep(seq_len(nrow(d)), d$count), ]
  if (is.null(d$entry)) d$entry <- 0
  times <- c(1, 2.5, 7, 15)
  model <- coxph(Surv(entry, duration, event) ~ plan + age + spend, d, control = strict, x = TRUE)
  d$state <- factor(d$reason, c("", "moved", "price", "service"))
  d$id <- seq_len(nrow(d))
  shares <- summary(survfit(Surv(entry, duration, state) ~ 1, d, id = id, conf.type = "log-log"),
                    times = times)
  d$old <- d$age > 45
  by_plan <- coxph(Surv(entry, duration, event) ~ old + strata(plan), d, control = strict)
  standardised <- sapply(c("basic", "plus", "team"), function(plan) {
    curves <- survfit(by_plan, data.frame(old = c(FALSE, TRUE), plan = plan))
    sum(summary(curves, times = 7)$surv * c(mean(!d$old), mean(d$old)))
  })
  with_plan <- coxph(Surv(entry, duration, event) ~ plan + old, d, control = strict)
  write_json(list(
    adjusted = list(survival = unname(standardised), ratio = unname(summary(with_plan)$conf.int[1, -2])),
    times = times,
    ratios = unname(cbind(summary(model)$conf.int[, -2], summary(model)$coefficients[, 5])),
    survival = unname(t(summary(survfit(model, newcomers), times = times)$surv)),
    zph = unname(cox.zph(model)$table[1:3, "chisq"]),
    shares = lapply(list(value = shares$pstate, lower = shares$lower, upper = shares$upper),
                    function(part) unname(t(part[, -1])))
  ), file.path("regression", paste0(name, ".json")), digits = I(12), na = "null")
}

set.seed(14)
answer("no_ties", people(120, 5))
answer("ties", people(200, 0))
answer("late_entry", people(200, 1, late = TRUE))
answer("ties_counts_late_entry", people(150, 0, late = TRUE, counted = TRUE))
