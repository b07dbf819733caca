// Writes and checks the health job's pattern, with so little arithmetic that memory sets the pace.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/launch.cuh"

namespace nbodymark::gpu {
namespace {

constexpr unsigned kThreads = 256;
constexpr int kWordsPerThread = 8;  // whose loads are in flight together
constexpr std::size_t kBlockWords = std::size_t{kThreads} * kWordsPerThread;

struct WordWork {
  std::uint64_t* words;
  std::size_t count;
  WordPattern pattern;
  unsigned long long* wrong;
};

__device__ std::size_t index_of(int word) {
  return blockIdx.x * kBlockWords + static_cast<std::size_t>(word) * kThreads + threadIdx.x;
}

__device__ std::uint64_t word_at(const WordPattern& pattern, std::size_t index) {
  return ((index + 1) * pattern.factor) ^ pattern.flip;
}

__global__ void write_words_kernel(const WordWork work) {
#pragma unroll
  for (int word = 0; word < kWordsPerThread; ++word) {
    const std::size_t at = index_of(word);
    if (at < work.count) work.words[at] = word_at(work.pattern, at);
  }
}

__global__ void check_words_kernel(const WordWork work) {
  std::uint64_t found[kWordsPerThread];
#pragma unroll
  for (int word = 0; word < kWordsPerThread; ++word)
    found[word] = index_of(word) < work.count ? work.words[index_of(word)] : 0;
  unsigned long long wrong = 0;
#pragma unroll
  for (int word = 0; word < kWordsPerThread; ++word) {
    const std::size_t at = index_of(word);
    if (at < work.count && found[word] != word_at(work.pattern, at)) ++wrong;
  }
  if (wrong > 0) atomicAdd(work.wrong, wrong);
}

}  // namespace

cudaError_t write_words(cudaStream_t stream, std::span<std::uint64_t> words, WordPattern pattern) {
  return launch(write_words_kernel, blocks_for(words.size(), kBlockWords), kThreads, stream,
                WordWork{words.data(), words.size(), pattern, nullptr});
}

cudaError_t check_words(cudaStream_t stream, std::span<std::uint64_t> words, WordPattern pattern,
                        unsigned long long* wrong) {
  return launch(check_words_kernel, blocks_for(words.size(), kBlockWords), kThreads, stream,
                WordWork{words.data(), words.size(), pattern, wrong});
}

}  // namespace nbodymark::gpu
