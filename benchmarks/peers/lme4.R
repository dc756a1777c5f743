# Fits crossed random effects of item and judge to each data set, and prints a row for each item:
# the data set, the item, its predicted effect, and the CPU seconds of the fit.
# Standard input: a CSV table with the columns data_set, judge, item and score.
suppressMessages(library(lme4))
reviews <- read.csv(file("stdin"), colClasses = c("integer", "factor", "factor", "numeric"))
control <- lmerControl(calc.derivs = FALSE, check.conv.singular = "ignore")
for (data_set in split(reviews, reviews$data_set)) {
  seconds <- system.time(fit <- lmer(score ~ (1 | item) + (1 | judge), data_set, control = control))
  effects <- ranef(fit, condVar = FALSE)$item
  rows <- cbind(data_set$data_set[1], rownames(effects), effects[, 1], sum(seconds[1:2]))
  write.table(rows, row.names = FALSE, col.names = FALSE, quote = FALSE)
}
