# Rewrites comparisons/. Run from this folder: Rscript comparisons.R
suppressMessages({library(survival); library(jsonlite)})
dir.create("comparisons", showWarnings = FALSE)

strict <- coxph.control(eps = 1e-11, iter.max = 60)

ratios <- function(model) {
  list(log_value = I(unname(coef(model))), log_std_err = I(unname(sqrt(diag(vcov(model))))))
}

each_pair <- function(d, answer) {
  combn(levels(d$group), 2, function(pair) answer(droplevels(d[d$group %in% pair, ])))
}

answer <- function(name, d) {
  d$group <- factor(d$group)
  if (!is.null(d$count)) d <- d[rep(seq_len(nrow(d)), d$count), ]
  plain <- if (is.null(d$entry)) Surv(duration, event) ~ group else Surv(entry, duration, event) ~ group
  forms <- list(plain = plain)
  if (!is.null(d$stratum)) forms$stratified <- update(plain, . ~ . + strata(stratum))
  result <- lapply(forms, function(form) {
    found <- list(hazard_ratio = ratios(coxph(form, d, control = strict)))
    if (is.null(d$entry)) {  # survdiff takes no late entry.
      found$log_rank <- survdiff(form, d)$chisq
      found$holm <- I(p.adjust(each_pair(d, function(two) survdiff(form, two)$pvalue), "holm"))
    }
    found
  })
  result$zph <- I(each_pair(d, function(two) {
    cox.zph(coxph(plain, two, control = strict, x = TRUE))$table["group", "p"]
  }))
  write_json(result, file.path("comparisons", paste0(name, ".json")), auto_unbox = TRUE, digits = I(12))
}

save_and_answer <- function(name, d) {
  write.csv(d, file.path("comparisons", paste0(name, ".csv")), row.names = FALSE, quote = FALSE)
  answer(name, d)
}

for (name in c("aml", "lung", "late_entry")) answer(name, read.csv(sprintf("cases/%s.csv", name)))

save_and_answer("veteran_by_treatment", with(veteran, data.frame(
  duration = time, event = status, group = as.character(celltype), stratum = trt)))

# Ties of tens of thousands, of a few, and of most of the risk set.
save_and_answer("heavy_ties", data.frame(
  duration = rep(c(1, 2, 3, 4, 4), 3), event = rep(c(1, 1, 1, 1, 0), 3),
  group = rep(c("a", "b", "c"), each = 5),
  count = c(9000, 300, 2, 20000, 700, 8500, 200, 1, 21000, 900, 450, 20, 4, 1000, 30)))

set.seed(4)
group <- sample(letters[1:9], 400, replace = TRUE)
stratum <- sample(3, 400, replace = TRUE)
entry <- round(runif(400, 0, 8), 1) * rbinom(400, 1, 0.5)
life <- round(rexp(400, match(group, letters) * stratum / 80), 1) + 0.1
mixed <- data.frame(duration = round(entry + pmin(life, 15), 1), event = as.integer(life < 15),
                    group, stratum, entry)
save_and_answer("late_entry_in_strata", mixed[!(group == "c" & stratum == 1), ])
