# Fits BayesMallows, and prints a row for each draw: the CPU seconds of the fit, alpha, and the ranks.
# Arguments: a file of ranks, steps, thinning, rho_proposal, alpha_prop_sd, alpha_jump.
suppressMessages(library(BayesMallows))
arguments <- commandArgs(TRUE)
set.seed(1)
ranks <- as.matrix(read.table(arguments[1]))
seconds <- system.time(fit <- compute_mallows(
  setup_rank_data(ranks),
  set_model_options(metric = "kendall"),
  set_compute_options(
    nmc = as.integer(arguments[2]), rho_thinning = as.integer(arguments[3]),
    rho_proposal = arguments[4], leap_size = 1,
    alpha_prop_sd = as.numeric(arguments[5]), alpha_jump = as.integer(arguments[6])
  )
))
rho <- matrix(fit$rho$value, ncol = ncol(ranks), byrow = TRUE)
alpha <- fit$alpha$value[round(seq(1, nrow(fit$alpha), length.out = nrow(rho)))]
write.table(cbind(sum(seconds[1:2]), alpha, rho), row.names = FALSE, col.names = FALSE)
