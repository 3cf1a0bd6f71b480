#define CUCTOR_GENERATED 3
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>
#include <malloc.h>

#include <random>
#include <vector>

#include "benchmark.h"

namespace benchmark {
namespace {

using namespace cuctor;

struct Node;
struct Edge {
  const Node* from;
  const Node* to;
};
struct Node {
  int weight;
  std::vector<const Edge*> out;
};
struct Graph {
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

constexpr Field graph_fields[] = {
    Field::vector(".nodes", offsetof(Graph, nodes), {sizeof(Node), alignof(Node), 3}),
    Field::vector(".edges", offsetof(Graph, edges), {sizeof(Edge), alignof(Edge), 6}),
    Field::end(),
    Field::scalars(offsetof(Node, weight), 1, sizeof(int)),
    Field::vector(".out", offsetof(Node, out), {sizeof(void*), alignof(void*), 9}),
    Field::end(),
    Field::pointer(".from", offsetof(Edge, from), {sizeof(Node), alignof(Node), 3}),
    Field::pointer(".to", offsetof(Edge, to), {sizeof(Node), alignof(Node), 3}),
    Field::end(),
    Field::pointer("", 0, {sizeof(Edge), alignof(Edge), 6}),
    Field::end()};

__constant__ Storage<Graph> storage;
__global__ void reach_graph() {}

Graph make_graph(std::size_t node_count) {
  constexpr std::size_t degree = 4;
  std::minstd_rand random;
  Graph graph{std::vector<Node>(node_count), std::vector<Edge>(degree * node_count)};
  Edge* edge = graph.edges.data();
  for (Node& node : graph.nodes) {
    node.out.reserve(degree);
    for (std::size_t i = 0; i != degree; ++i, ++edge) {
      *edge = {&node, &graph.nodes[random() % node_count]};
      node.out.push_back(edge);
    }
  }
  return graph;
}

template <class Action>
void with_object(Graph& graph, Action action) {
  ::new (&storage) Graph(std::move(graph));
  const Object object(
      built_on_host<Graph>({"graph", __FILE__, __LINE__}, Memory::constant, &storage, nullptr)
          .with_fields(graph_fields));
  action();
  require(cuctor::finalize());
  graph = std::move(storage.object());
}

/// Taking the value at the end of construction, and the upload.
double time_deep_copy(Graph& graph) {
  double seconds = 0;
  with_object(graph, [&] {
    seconds = seconds_of([] {
      const EndOfConstruction end;
      require(cuctor::initialize());
    });
  });
  return seconds;
}

/// Compressed rows of 32-bit indices, in one allocation and one transfer.
double time_flattening(const Graph& graph) {
  void* on_device = nullptr;
  const double seconds = seconds_of([&] {
    const auto& [nodes, edges] = graph;
    std::vector<int> flat(2 * nodes.size() + 1 + 3 * edges.size());
    int* weights = flat.data();
    int* first_out = weights + nodes.size();
    int* out = first_out + nodes.size() + 1;
    int* ends = out + edges.size();
    int count = 0;
    for (const Node& node : nodes) {
      *weights++ = node.weight;
      *first_out++ = count;
      for (const Edge* edge : node.out) out[count++] = static_cast<int>(edge - edges.data());
    }
    *first_out = count;
    for (const Edge& edge : edges) {
      *ends++ = static_cast<int>(edge.from - nodes.data());
      *ends++ = static_cast<int>(edge.to - nodes.data());
    }
    require(cudaMalloc(&on_device, flat.size() * sizeof(int)));
    require(cudaMemcpy(on_device, flat.data(), flat.size() * sizeof(int), cudaMemcpyHostToDevice));
    require(cudaDeviceSynchronize());
  });
  require(cudaFree(on_device));
  return seconds;
}

}  // namespace

void measure_deep_copy() {
  // A program does this once, so no round may reuse the pages of the one before.
  mallopt(M_MMAP_THRESHOLD, 128 << 10);
  Graph graph = make_graph(1'000'000);
  compare(
      "First upload of a graph of a million nodes, with 4 edges each", 5, 1e3, "ms",
      [&] { return time_deep_copy(graph); }, [&] { return time_flattening(graph); });
  with_object(graph, [] {
    const EndOfConstruction end;
    compare_launches("a million-node graph", reinterpret_cast<void*>(reach_graph));
  });
}

}  // namespace benchmark
