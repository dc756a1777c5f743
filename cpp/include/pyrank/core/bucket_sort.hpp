#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace pyrank {

/// A stable argsort of finite values, in linear time if they have no extreme outliers. It keeps
/// its buffers between calls.
class BucketSorter {
 public:
  struct Element {
    double value;
    int index;
  };

  /// The elements by increasing value. The result is valid until the next call.
  std::span<const Element> sort(std::span<const double> values) {
    sorted_.resize(values.size());
    if (values.empty()) return sorted_;
    distribute(values);
    for (std::size_t next = 1; next < sorted_.size(); ++next) {
      const Element element = sorted_[next];
      std::size_t position = next;
      for (; position > 0 && element.value < sorted_[position - 1].value; --position)
        sorted_[position] = sorted_[position - 1];
      sorted_[position] = element;
    }
    return sorted_;
  }

 private:
  static constexpr int buckets_per_value = 2;
  static constexpr int max_insertion_sort_size = 24;

  /// Fills `sorted_` bucket by bucket, and sorts the buckets that are too large for insertion sort.
  void distribute(std::span<const double> values) {
    const int value_count = static_cast<int>(values.size());
    const int bucket_count = buckets_per_value * value_count;
    double minimum = values[0];
    double maximum = values[0];
    for (const double value : values) {
      minimum = std::min(minimum, value);
      maximum = std::max(maximum, value);
    }
    const double range = maximum - minimum;
    const double scale = range > 1e-300 && range < 1e300 ? (bucket_count - 1) / range : 0;
    const auto get_bucket = [&](double value) {
      return scale == 0 ? 0 : static_cast<int>((value - minimum) * scale);
    };
    offsets_.assign(bucket_count + 1, 0);
    for (const double value : values) ++offsets_[get_bucket(value) + 1];
    large_buckets_.clear();
    for (int bucket = 0; bucket < bucket_count; ++bucket) {
      const int size = offsets_[bucket + 1];
      if (size > max_insertion_sort_size)
        large_buckets_.push_back(std::span(sorted_).subspan(offsets_[bucket], size));
      offsets_[bucket + 1] += offsets_[bucket];
    }
    for (int index = 0; index < value_count; ++index)
      sorted_[offsets_[get_bucket(values[index])]++] = {values[index], index};
    for (const std::span<Element> bucket : large_buckets_)
      if (!std::ranges::is_sorted(bucket, {}, &Element::value))
        std::ranges::stable_sort(bucket, {}, &Element::value);
  }

  std::vector<Element> sorted_;
  std::vector<int> offsets_;
  std::vector<std::span<Element>> large_buckets_;
};

}  // namespace pyrank
