#include "src/report/model/fit/search.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "src/report/model/fit/consensus.hpp"

namespace nbodymark {
namespace {

constexpr int kMostTerms = 3;              // beside the constant
constexpr double kLeastMeanSquare = 1e-6;  // no fit counts as better than 0.1%
constexpr std::size_t kBeamWidth = 4;
constexpr std::size_t kMostPlausible = 100;
constexpr double kPlausibleWithin = 10;  // of the best score, which is odds of 150 to 1

using Column = Eigen::VectorXd;
using SmallVector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostTerms + 1, 1>;
using SmallMatrix =
    Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostTerms + 1, kMostTerms + 1>;

/// What a factor must earn, as −2 ln of its prior odds: whole powers are likelier than halves, and
/// halves than thirds and quarters. Steep powers cost most, as they do most harm beyond the data.
double price_of(const Factor& factor) {
  if (factor == Factor{}) return 0;
  double price = 2 + (factor.twelfths == 0 ? std::max(factor.logs - 1, 0) : 3 * factor.logs);
  if (factor.twelfths % 12 != 0) price += factor.twelfths % 6 == 0 ? 2 : 4;
  return price + 6 * std::max(std::abs(factor.twelfths) / 12.0 - 1, 0.0);
}

struct Candidate {
  double score;
  std::vector<Term> terms;  ///< sorted, so that the constant comes first

  bool operator<(const Candidate& other) const { return score < other.score; }
};

std::vector<Term> joined(std::vector<Term> terms, const Term& term) {
  terms.push_back(term);
  std::ranges::sort(terms, {}, [](const Term& each) { return std::pair(each != Term{}, each); });
  return terms;
}

/// Columns are divided by the values, so that least squares against ones minimises relative error.
class Search {
 public:
  explicit Search(std::span<const Point> points)
      : count_(static_cast<double>(points.size())), weights_(points.size()) {
    for (std::size_t row = 0; row < points.size(); ++row) weights_[row] = 1 / points[row].value;
    for (std::size_t parameter = 0; parameter < points.front().configuration.size(); ++parameter)
      add_choices(points, parameter);
    // The search goes by pairs of parameters, so a lone one gets a partner that never varies.
    if (choices_.size() == 1)
      choices_.push_back(
          {{Factor{}}, Eigen::MatrixXd::Ones(1, 1), std::vector<Eigen::Index>(points.size())});
  }

  std::vector<Hypothesis> plausible_hypotheses() {
    std::vector<Candidate> beam{{score_of({Term{}}), {Term{}}}};
    Candidate best = beam.front();
    beam.push_back({best.score, {}});
    for (int size = 1; size <= kMostTerms; ++size) {
      std::vector<Candidate> grown;
      for (const Candidate& candidate : beam) {
        for (Candidate& next : with_one_more(candidate.terms, Term{}))
          grown.push_back(std::move(next));
      }
      beam = shortlist(std::move(grown));
      for (Candidate& candidate : beam) polish(candidate);
      beam = shortlist(std::move(beam));
      if (beam.empty() || (size > 1 && beam.front().score >= best.score)) break;
      best = std::min(best, beam.front());
      // A longer formula may hold a better short one than the search has met.
      for (std::size_t at = 0; size > 1 && at < beam.front().terms.size(); ++at) {
        Candidate shorter = beam.front();
        shorter.terms.erase(shorter.terms.begin() + static_cast<std::ptrdiff_t>(at));
        if (shorter.terms.empty()) continue;
        shorter.score = score_of(shorter.terms);
        polish(shorter);
        best = std::min(best, shorter);
      }
    }
    std::vector<Hypothesis> found;
    for (const auto& [total, terms] : plausible_) {
      if (total > plausible_.begin()->first + kPlausibleWithin) break;
      const Basis basis = basis_of(terms);
      Hypothesis& hypothesis = found.emplace_back(
          Hypothesis{{terms}, std::exp((plausible_.begin()->first - total) / 2)});
      for (std::size_t at = 0; at < terms.size(); ++at)
        hypothesis.formula.coefficients.push_back(basis.coefficients[at] / basis.lengths[at]);
    }
    return found;
  }

 private:
  /// A fit to some terms, whose columns have length 1.
  struct Basis {
    Eigen::MatrixXd columns;
    SmallMatrix inverse_gram;
    SmallVector coefficients;
    SmallVector lengths;
    Column residual;
  };

  /// The factors that a term may have in one parameter.
  struct Choices {
    /// For each factor here and each of `other`, the sum over the points of `weights` times both,
    /// or times both squared. Points with one value of `other` are added up first.
    [[nodiscard]] Eigen::MatrixXd products_with(const Choices& other, const Column& weights,
                                                bool is_squared = false) const {
      const Eigen::MatrixXd own = is_squared ? values.cwiseAbs2() : values;
      Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(values.rows(), other.values.cols());
      for (Eigen::Index row = 0; row < weights.size(); ++row)
        sums.col(other.level_of_row[row]) += weights[row] * own.col(level_of_row[row]);
      const Eigen::MatrixXd theirs = is_squared ? other.values.cwiseAbs2() : other.values;
      return sums * theirs.transpose();
    }

    std::vector<Factor> factors;
    Eigen::MatrixXd
        values;  ///< by factor and level, which is one of the parameter's distinct values
    std::vector<Eigen::Index> level_of_row;
  };

  void add_choices(std::span<const Point> points, std::size_t parameter) {
    std::map<double, std::vector<std::size_t>> rows_by_value;
    for (std::size_t row = 0; row < points.size(); ++row)
      rows_by_value[points[row].configuration[parameter]].push_back(row);
    if (rows_by_value.size() > 1)
      evidence_ = std::min(count_, evidence_ + 2 * static_cast<double>(rows_by_value.size()));
    Choices& choices = choices_.emplace_back();
    choices.level_of_row.resize(points.size());
    for (Eigen::Index level = 0; const auto& [value, rows] : rows_by_value) {
      for (const std::size_t row : rows) choices.level_of_row[row] = level;
      ++level;
    }
    for (const int twelfths :
         {-24, -18, -12, -9, -8, -6, -4, -3, 0, 3, 4, 6, 8, 9, 12, 15, 18, 24, 30, 36}) {
      for (int logs = 0; logs <= (twelfths % 12 == 0 && twelfths >= 0 ? 2
                                  : twelfths % 6 == 0                 ? 1
                                                                      : 0);
           ++logs) {
        const Factor factor{twelfths, logs};
        Eigen::RowVectorXd values(rows_by_value.size());
        for (Eigen::Index level = 0; const auto& [value, rows] : rows_by_value)
          values[level++] = factor.at(value);
        const bool usable =
            values.allFinite() && values.minCoeff() >= 0 && rows_by_value.size() > 1;
        if (!usable && factor != Factor{}) continue;
        choices.factors.push_back(factor);
        choices.values.conservativeResize(std::ssize(choices.factors), values.size());
        choices.values.bottomRows(1) = values;
      }
    }
  }

  [[nodiscard]] Column column_of(const Term& term) const {
    Column column = weights_;
    for (std::size_t parameter = 0; parameter < choices_.size(); ++parameter) {
      const auto& [factors, values, level_of_row] = choices_[parameter];
      const auto factor = std::ranges::find(factors, term[parameter]) - factors.begin();
      for (Eigen::Index row = 0; row < column.size(); ++row)
        column[row] *= values(factor, level_of_row[row]);
    }
    return column;
  }

  [[nodiscard]] Basis basis_of(const std::vector<Term>& terms) const {
    Basis basis{Eigen::MatrixXd(weights_.size(), terms.size())};
    for (std::size_t at = 0; at < terms.size(); ++at) basis.columns.col(at) = column_of(terms[at]);
    basis.lengths = basis.columns.colwise().norm();
    basis.columns.colwise().normalize();
    const SmallMatrix gram = basis.columns.transpose().lazyProduct(basis.columns);
    basis.inverse_gram =
        terms.empty()
            ? gram
            : SmallMatrix(gram.ldlt().solve(SmallMatrix::Identity(gram.rows(), gram.cols())));
    basis.coefficients = basis.inverse_gram.lazyProduct(basis.columns.colwise().sum().transpose());
    basis.residual = Column::Ones(weights_.size()) - basis.columns.lazyProduct(basis.coefficients);
    return basis;
  }

  static double price_of_term(const Term& term) {
    double price = 0;
    for (const Factor& factor : term) price += price_of(factor);
    return price;
  }

  /// Schwarz's criterion, with a correction for few points.
  [[nodiscard]] double score(double squares, std::size_t terms, double price) const {
    const auto fitted = static_cast<double>(terms);
    if (terms > 1 && fitted + 2 > count_) return INFINITY;
    return evidence_ * std::log(std::max(squares / count_, kLeastMeanSquare)) + price +
           fitted * std::log(count_) +
           2 * fitted * (fitted + 1) / std::max(count_ - fitted - 1, 1.0);
  }

  [[nodiscard]] bool is_plausible(double total) const {
    return std::isfinite(total) &&
           (plausible_.empty() ||
            (total < plausible_.begin()->first + kPlausibleWithin &&
             (plausible_.size() < kMostPlausible || total < plausible_.rbegin()->first)));
  }

  void remember(double total, const std::vector<Term>& terms) {
    if (!remembered_.insert(terms).second) return;
    plausible_.emplace(total, terms);
    if (plausible_.size() > kMostPlausible) plausible_.erase(std::prev(plausible_.end()));
  }

  double score_of(const std::vector<Term>& terms) {
    const Basis basis = basis_of(terms);
    double price = 0;
    for (const Term& term : terms) price += price_of_term(term);
    const double total = basis.coefficients.minCoeff() > 0
                             ? score(basis.residual.squaredNorm(), terms.size(), price)
                             : INFINITY;
    if (is_plausible(total)) remember(total, terms);
    return total;
  }

  /// The best few ways to add a term that differs from `start` in at most two parameters.
  std::vector<Candidate> with_one_more(const std::vector<Term>& terms, const Term& start) {
    const Basis basis = basis_of(terms);
    std::multimap<double, Term> best;
    for (std::size_t first = 0; first + 1 < choices_.size(); ++first) {
      for (std::size_t second = first + 1; second < choices_.size(); ++second) {
        const bool is_coarser = choices_[first].values.cols() < choices_[second].values.cols();
        try_factors(terms, basis, start, is_coarser ? second : first, is_coarser ? first : second,
                    best);
      }
    }
    std::vector<Candidate> candidates;
    for (const auto& [total, term] : best) candidates.push_back({total, joined(terms, term)});
    return candidates;
  }

  /// Scores `term` with every pair of factors in two parameters, by one step of Gram-Schmidt.
  void try_factors(const std::vector<Term>& terms, const Basis& basis, Term term, std::size_t first,
                   std::size_t second, std::multimap<double, Term>& best) {
    const Choices& outer = choices_[first];
    const Choices& inner = choices_[second];
    term[first] = term[second] = {};
    const Column rest = column_of(term);
    const Eigen::ArrayXXd length = outer.products_with(inner, rest.cwiseAbs2(), true);
    const Eigen::ArrayXXd along = outer.products_with(inner, rest.cwiseProduct(basis.residual));
    std::vector<Eigen::ArrayXXd> overlaps;
    for (const auto column : basis.columns.colwise())
      overlaps.emplace_back(outer.products_with(inner, rest.cwiseProduct(column)));
    std::vector<Eigen::ArrayXXd> explained(terms.size(),
                                           Eigen::ArrayXXd::Zero(length.rows(), length.cols()));
    Eigen::ArrayXXd novel = length;
    for (std::size_t at = 0; at < terms.size(); ++at) {
      for (std::size_t other = 0; other < terms.size(); ++other)
        explained[at] += basis.inverse_gram(at, other) * overlaps[other];
      novel -= overlaps[at] * explained[at];
    }
    const Eigen::ArrayXXd coefficient = along / novel;
    const Eigen::ArrayXXd squares = basis.residual.squaredNorm() - coefficient * along;
    Eigen::ArrayXXd least = coefficient.min(novel - 1e-9 * length);  // all must be above 0
    for (std::size_t at = 0; at < terms.size(); ++at)
      least = least.min(basis.coefficients[at] - coefficient * explained[at]);

    double price = 0;
    for (const Term& own : terms) price += price_of_term(own);
    const double perfect = score(0, terms.size() + 1, price);
    double most_squares = INFINITY;  // with more, a term is neither among the best nor plausible
    for (Eigen::Index at = 0; at < least.size() && std::isfinite(perfect); ++at) {
      if (!(squares(at) < most_squares && least(at) > 0)) continue;
      term[first] = outer.factors[at % least.rows()];
      term[second] = inner.factors[at / least.rows()];
      const double total = score(squares(at), terms.size() + 1, price + price_of_term(term));
      if (is_plausible(total)) remember(total, joined(terms, term));
      if (best.size() == kBeamWidth && total >= best.rbegin()->first) continue;
      best.emplace(total, term);
      if (best.size() > kBeamWidth) best.erase(std::prev(best.end()));
      if (best.size() < kBeamWidth) continue;
      const double worst =
          std::max(best.rbegin()->first, plausible_.begin()->first + kPlausibleWithin);
      most_squares = kLeastMeanSquare * count_ * std::exp((worst - perfect) / evidence_);
    }
  }

  /// Replaces one term at a time, and tries with and without the constant, until nothing helps.
  void polish(Candidate& candidate) {
    for (double before = INFINITY; candidate.score < before - 1e-6;) {
      before = candidate.score;
      for (std::size_t at = 0; at < candidate.terms.size(); ++at) {
        std::vector<Term> others = candidate.terms;
        const Term removed = others[at];
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(at));
        if (removed == Term{}) {
          if (!others.empty()) candidate = std::min(candidate, {score_of(others), others});
        } else if (const auto replaced = with_one_more(others, removed); !replaced.empty()) {
          candidate = std::min(candidate, replaced.front());
        }
      }
      if (candidate.terms.front() == Term{}) continue;
      const std::vector<Term> with_constant = joined(candidate.terms, Term{});
      candidate = std::min(candidate, {score_of(with_constant), with_constant});
    }
  }

  static std::vector<Candidate> shortlist(std::vector<Candidate> candidates) {
    std::stable_sort(candidates.begin(), candidates.end());
    std::set<std::vector<Term>> seen;
    std::vector<Candidate> kept;
    for (Candidate& candidate : candidates) {
      if (kept.size() < kBeamWidth && seen.insert(candidate.terms).second)
        kept.push_back(std::move(candidate));
    }
    return kept;
  }

  double count_;
  /// Points on a grid share their departures from any formula along its lines, so they count for no
  /// more than twice the parameters' distinct values.
  double evidence_ = 0;
  std::multimap<double, std::vector<Term>> plausible_;  ///< by score
  std::set<std::vector<Term>> remembered_;
  Column weights_;
  std::vector<Choices> choices_;  ///< by parameter
};

}  // namespace

std::array<Configuration, 2> bounds_of(std::span<const Point> points) {
  Configuration lowest = points.front().configuration;
  Configuration highest = lowest;
  for (const Point& point : points) {
    for (std::size_t at = 0; at < lowest.size(); ++at) {
      lowest[at] = std::min(lowest[at], point.configuration[at]);
      highest[at] = std::max(highest[at], point.configuration[at]);
    }
  }
  return {lowest, highest};
}

Formula find_formula(std::span<const Point> points) {
  return most_central(Search(points).plausible_hypotheses(), points);
}

}  // namespace nbodymark
