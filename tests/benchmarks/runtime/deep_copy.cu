#include <cuctor/cuctor.h>
#include <cuctor/generated.h>
#include <malloc.h>

#include <random>
#include <string>
#include <vector>

#include "benchmark.h"

namespace benchmark {
namespace {

using namespace cuctor::v1;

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
    Field::pointer(".from", offsetof(Edge, from)),
    Field::pointer(".to", offsetof(Edge, to)),
    Field::end(),
    Field::pointer("", 0),
    Field::end()};

__constant__ Storage<Graph> storage;

Graph make_graph(std::size_t node_count, std::size_t degree) {
  Graph graph{std::vector<Node>(node_count), std::vector<Edge>(node_count * degree)};
  std::minstd_rand random;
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

/// The snapshot at the end of construction, and the upload.
double time_deep_copy(Graph& graph) {
  ::new (&storage) Graph(std::move(graph));
  const Object object(
      built_on_host<Graph>({"graph", __FILE__, __LINE__}, Memory::constant, &storage, [](void*) {
      }).with_pointers(graph_fields));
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
  for (const std::size_t degree : {1, 4}) {
    Graph graph = make_graph(1'000'000, degree);
    compare(("A graph of a million nodes, " + std::to_string(degree) + " edge(s) each").c_str(), 9,
            1e3, "ms", [&] { return time_deep_copy(graph); },
            [&] { return time_flattening(graph); });
  }
}

}  // namespace benchmark
