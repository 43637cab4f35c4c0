#include "io/file_cell.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/text/text.hpp"

namespace nearcell::io {

namespace {

double cosine(double degrees) {
  return degrees == 90 ? 0 : std::cos(degrees * (std::numbers::pi / 180));
}

}  // namespace

std::vector<double> cell_numbers(std::span<const std::string_view> fields, std::string_view role) {
  std::vector<double> numbers;
  numbers.reserve(fields.size());
  for (const std::string_view field : fields) numbers.push_back(finite_real(field, role));
  return numbers;
}

FrameCell cell_from_numbers(std::span<const double> numbers) {
  if (std::ranges::count(numbers, 0) == std::ssize(numbers)) return {};
  return FrameCell::fully_periodic(Cell(numbers));
}

FrameCell cell_from_lengths_and_angles(std::span<const double> numbers) {
  const double a = numbers[0];
  const double b = numbers[1];
  const double c = numbers[2];
  if (a == 0 && b == 0 && c == 0) return {};
  const double cos_alpha = cosine(numbers[3]);
  const double cos_beta = cosine(numbers[4]);
  const double cos_gamma = cosine(numbers[5]);
  const double sin_gamma = std::sqrt(1 - cos_gamma * cos_gamma);
  const double y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
  const double z = std::sqrt(1 - cos_beta * cos_beta - y * y);
  if (!(z > 0)) throw BadLine("no cell has the angles ", joined(numbers.subspan(3)));
  return FrameCell::fully_periodic(
      {a, 0, 0, b * cos_gamma, b * sin_gamma, 0, c * cos_beta, c * y, c * z});
}

FrameCell scaled(FrameCell cell, double factor) {
  if (!cell.vectors) return cell;
  std::array<Cell::Vector, 3> vectors = cell.vectors->vectors();
  for (Cell::Vector& vector : vectors) {
    for (double& component : vector) component *= factor;
  }
  cell.vectors = Cell::from_vectors(vectors[0], vectors[1], vectors[2]);
  return cell;
}

std::size_t decimals_of(std::string_view number) {
  const std::size_t point = number.find('.');
  return point == std::string_view::npos ? 0 : number.size() - point - 1;
}

}  // namespace nearcell::io
