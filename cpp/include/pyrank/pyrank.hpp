// The whole engine. Each header also stands alone, and compiles faster.
#pragma once

#include <pyrank/mallows/distribution/simulation.hpp>
#include <pyrank/mallows/posterior/bootstrap.hpp>
#include <pyrank/mallows/posterior/order_probabilities.hpp>
#include <pyrank/mallows/posterior/pointwise_likelihood.hpp>
#include <pyrank/mallows/posterior/predictive_sampler.hpp>
#include <pyrank/mcmc/diagnostics.hpp>
#include <pyrank/ordering/listing.hpp>
#include <pyrank/study/callbacks.hpp>
#include <pyrank/study/exact_bayes_rule.hpp>
#include <pyrank/study/generators/careless.hpp>
#include <pyrank/study/generators/colluding.hpp>
#include <pyrank/study/generators/mallows.hpp>
#include <pyrank/study/generators/random_utility.hpp>
#include <pyrank/study/simulation.hpp>
#include <pyrank/tournament/path_counter.hpp>
#include <pyrank/tournament/path_enumerator.hpp>
#include <pyrank/tournament/triads.hpp>
#include <pyrank/utility/ordinal/bootstrap.hpp>
#include <pyrank/utility/scores/sampler.hpp>
