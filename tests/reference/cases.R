# Rewrites cases/. Run from this folder: Rscript cases.R
suppressMessages({library(survival); library(flexsurv); library(jsonlite)})
dir.create("cases", showWarnings = FALSE)

# ---- What R answers ----

outcome <- function(people) {
  if ("entry" %in% names(people)) with(people, Surv(entry, duration, event))
  else with(people, Surv(duration, event))
}

curve_answers <- function(people, horizon) {
  km <- survfit(outcome(people) ~ 1, conf.type = "log-log")
  steps <- list(time = km$time, at_risk = km$n.risk, events = km$n.event, censored = km$n.censor,
                survival = km$surv, std_err = km$surv * km$std.err,  # R's is of log(survival).
                lower = km$lower, upper = km$upper)
  answers <- lapply(steps, I)  # I() keeps a single value a JSON list.
  answers$quartiles <- setNames(lapply(quantile(km, 1:3 / 4), unname), c("time", "lower", "upper"))
  if (!"entry" %in% names(people)) {
    means <- summary(km, rmean = horizon)$table
    answers$restricted_mean <- list(horizon = horizon, value = means[["rmean"]],
                                    std_err = means[["se(rmean)"]])
  }
  answers
}

ratio_answers <- function(people) {
  cox <- coxph(outcome(people) ~ group, people, ties = "efron")
  labels <- levels(people$group)
  list(reference = labels[1], group = I(labels[-1]), log_value = I(unname(cox$coefficients)),
       log_std_err = I(sqrt(diag(cox$var))))
}

# survdiff takes no late entry. The same test is Mantel and Haenszel's, on a table for each time.
mantel_haenszel <- function(people) {
  tables <- sapply(unique(people$duration[people$event == 1]), simplify = "array", function(t) {
    at_risk <- subset(people, entry < t & t <= duration)
    with(at_risk, table(group, factor(duration == t & event == 1, c(TRUE, FALSE))))
  })
  unname(mantelhaen.test(tables[, , apply(tables, 3, sum) > 1], correct = FALSE)$statistic)
}

log_rank_answers <- function(people) {
  statistic <- if ("entry" %in% names(people)) {
    mantel_haenszel(people)
  } else {
    survdiff(outcome(people) ~ group, people)$chisq
  }
  df <- nlevels(people$group) - 1
  list(statistic = statistic, df = df, p_value = pchisq(statistic, df, lower.tail = FALSE))
}

fit_answers <- function(lifetimes, times) {
  families <- list(exponential = "exp", weibull = "weibull", lognormal = "lnorm",
                   loglogistic = "llogis")
  lapply(families, function(family) {
    model <- flexsurvreg(lifetimes ~ 1, dist = family, control = list(maxit = 5000, reltol = 1e-14))
    shares <- summary(model, type = "survival", t = times, ci = FALSE)[[1]]$est
    list(log_likelihood = model$loglik, aic = model$AIC, time = times, survival = shares)
  })
}

save_answers <- function(answers, name) {
  write_json(answers, sprintf("cases/%s.json", name), digits = 12, na = "null", auto_unbox = TRUE)
}

# ---- The data sets ----

rows <- function(duration, event, group = "all") {
  data.frame(duration, event = as.integer(event), group = as.character(group))
}

late_entrants <- function(size = 300, window = 60) {
  set.seed(11)
  age <- round(runif(size, max = 40))
  entry <- age * rbinom(size, 1, 0.6)
  plan <- sample(c("basic", "plus"), size, replace = TRUE)
  lifetime <- ceiling(rweibull(size, shape = 0.9, scale = c(basic = 40, plus = 70)[plan]))
  everyone <- cbind(rows(pmin(lifetime, entry + window), lifetime <= entry + window, plan), entry)
  everyone[lifetime > entry, ]  # Whoever left before entering is never seen.
}

with_fits <- list(
  aml = rows(aml$time, aml$status, aml$x),
  lung = rows(lung$time, lung$status == 2, ifelse(lung$sex == 1, "male", "female")),
  veteran = rows(veteran$time, veteran$status, veteran$celltype),
  late_entry = late_entrants())

edge_cases <- list(
  censored_before_first_event = rows(c(1, 2, 3, 3, 5, 7), c(0, 0, 1, 0, 1, 0)),
  group_without_events = rbind(rows(c(2, 4, 5, 7, 9), c(1, 1, 0, 1, 1), "a"),
                               rows(c(3, 6, 8, 9), 0, "b")),
  left_at_time_zero = rows(c(0, 0, 0, 1, 2, 2, 4, 6), c(1, 1, 0, 1, 1, 0, 1, 0)),
  median_never_reached = rows(c(2, 3, 5, 8, 8, 9), c(1, 0, 0, 0, 0, 0)),
  median_on_a_flat_half = rows(1:8, 1),
  nobody_left = rows(c(3, 5, 5, 9), 0),
  one_person = rows(4, 1))

data_sets <- c(with_fits, edge_cases)
for (name in names(data_sets)) {
  people <- data_sets[[name]]
  write.csv(people, sprintf("cases/%s.csv", name), row.names = FALSE)
  people$group <- factor(people$group)
  groups <- split(people, people$group)
  shortest_follow_up <- min(sapply(groups, function(group) max(group$duration)))
  answers <- list(curves = lapply(groups, curve_answers, shortest_follow_up))
  if (length(groups) > 1) {
    # A group without events has no finite ratio.
    if (all(sapply(groups, function(group) any(group$event == 1)))) {
      answers$hazard_ratio <- ratio_answers(people)
    }
    answers$log_rank <- log_rank_answers(people)
  }
  if (name %in% names(with_fits)) {
    answers$pooled_fits <- fit_answers(outcome(people), c(0.1, 0.5, 1, 2) * max(people$duration))
  }
  save_answers(answers, name)
}

# ---- A cohort table: how many were still there at period 0, 1, 2, ... ----

cohorts <- list(c(1000, 900, 800, 700, 600, 500, 500), c(500, 400, 300, 200, 100), c(500, 350, 250))
viewers <- do.call(rbind, lapply(cohorts, function(still_there) {
  periods <- length(still_there) - 1
  rbind(rows(rep(1:periods, times = -diff(still_there)), 1),
        rows(rep(periods, tail(still_there, 1)), 0))
}))
# Whoever is missing at period k left between k - 1 and k. NA is an open end.
after <- viewers$duration - viewers$event
between <- Surv(replace(after, after == 0, NA), replace(viewers$duration, viewers$event == 0, NA),
                type = "interval2")
save_answers(list(cohorts = cohorts, curve = curve_answers(viewers, 6),
                  fits = fit_answers(between, c(1, 3, 6, 12))), "tv_show")
