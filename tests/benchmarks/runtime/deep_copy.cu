#define CUCTOR_GENERATED 2
#include <cuctor/cuctor.h>
#include <cuctor/generated.h>
#include <malloc.h>

#include <algorithm>
#include <numeric>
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
    Field::vector(".edges", offsetof(Graph, edges), {sizeof(Edge), alignof(Edge), 5}),
    Field::end(),
    Field::vector(".out", offsetof(Node, out), {sizeof(void*), alignof(void*), 8}),
    Field::end(),
    Field::pointer(".from", offsetof(Edge, from), untyped),
    Field::pointer(".to", offsetof(Edge, to), untyped),
    Field::end(),
    Field::pointer("", 0, untyped),
    Field::end()};

__constant__ Storage<Graph> storage;

struct Shape {
  const char* name;
  std::size_t fewest_edges;
  std::size_t most_edges;
};

Graph make_graph(std::size_t node_count, const Shape& shape) {
  std::minstd_rand random;
  std::uniform_int_distribution pick_degree(shape.fewest_edges, shape.most_edges);
  std::vector<std::size_t> degrees(node_count);
  std::generate(degrees.begin(), degrees.end(), [&] { return pick_degree(random); });

  Graph graph{std::vector<Node>(node_count),
              std::vector<Edge>(std::reduce(degrees.begin(), degrees.end()))};
  Edge* edge = graph.edges.data();
  for (Node& node : graph.nodes) {
    const std::size_t degree = degrees[&node - graph.nodes.data()];
    node.out.reserve(degree);
    for (std::size_t i = 0; i != degree; ++i, ++edge) {
      *edge = {&node, &graph.nodes[random() % node_count]};
      node.out.push_back(edge);
    }
  }
  return graph;
}

/// The snapshot at the end of construction, and the upload.
double time_deep_copy(Graph& graph) {
  ::new (&storage) Graph(std::move(graph));
  const Object object(
      built_on_host<Graph>({"graph", __FILE__, __LINE__}, Memory::constant, &storage, [](void*) {
      }).with_fields(graph_fields));
  const double seconds = seconds_of([] {
    const EndOfConstruction end;
    require(cuctor::initialize());
  });
  require(cuctor::finalize());
  graph = std::move(storage.object());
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
  for (const Shape& shape :
       {Shape{"A graph of a million nodes, with 1 edge each", 1, 1},
        Shape{"The same with 4 edges each", 4, 4}, Shape{"The same with 0 to 2 edges each", 0, 2},
        Shape{"The same with 0 to 8 edges each", 0, 8}}) {
    Graph graph = make_graph(1'000'000, shape);
    compare(
        shape.name, 9, 1e3, "ms", [&] { return time_deep_copy(graph); },
        [&] { return time_flattening(graph); });
  }
}

}  // namespace benchmark
