"""A real clangd, with the settings that `cuctor --clangd` prints."""

import json
import re
import shutil
import subprocess

from harness import NVCC, TestCase

SOURCE = """\
#include <vector>
struct Gain { int level; Gain(int level) : level(level) {} };
struct Lane { int index; __device__ Lane() : index(__popc(threadIdx.x)) {} };
__constant__ Gain gain(2);
__device__ Lane lane;
__global__ void read(int* out) { *out = gain.level + lane.index; __syncthreads(); }
int main() { read<<<1, 1>>>(std::vector<int>(1).data()); mistake(); }
#include <exception>
#include <library.h>
template <class T> struct Box { T value; };
template <class T> __host__ __device__ Box(T) -> Box<T>;
struct Error : std::exception { const char* what() const noexcept override; };
std::vector<float> weights(3);
__device__ float* buffer() { __shared__ float cells[4]; return cells; }
__global__ void sum(float out) {
  for (float weight : weights) asm("add.f32 %0, %0, %1;" : "+f"(out) : "f"(weight));
}
"""
FLAGS = "--generate-code=arch=compute_90,code=[sm_90] -arch sm_90 -isystem={}/include -x cu"


class Editor(TestCase):
    def send(self, method, number=None, **parameters):
        message = {"jsonrpc": "2.0", "method": method, "params": parameters}
        body = json.dumps(message if number is None else {**message, "id": number}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted):
        while True:
            length = int(self.server.stdout.readline().split()[1])
            message = json.loads(self.server.stdout.read(length + 2))
            if is_wanted(message):
                return message

    def ask(self, method, behind):
        """About the place in the kernel where `behind` ends."""
        column = SOURCE.splitlines()[5].index(behind) + len(behind)
        position = {"line": 5, "character": column}
        self.send(f"textDocument/{method}", method, textDocument=self.document, position=position)
        return self.receive(lambda message: message.get("id") == method)["result"]

    def test_objects_have_hover_definition_and_completion(self):
        if not shutil.which("clangd-22"):
            self.skipTest("no clangd-22")
        self.document = {"uri": self.write("a.cu", SOURCE).as_uri()}
        self.write("include/library.h", "// IWYU pragma: always_keep\n")
        self.write(".clangd", "InlayHints: {Enabled: No}\n" + self.cuctor("--clangd").stdout)
        usage = self.command(NVCC, "--help").stdout
        switches = re.findall(r"^(--[\w-]+) +\((-[\w-]+)\)", usage, re.MULTILINE)
        flags = " ".join([*map(" ".join, switches), FLAGS.format(self.folder)])
        entry = {
            "directory": str(self.folder),
            "file": "a.cu",
            "command": f"{NVCC} {flags} -c a.cu",
        }
        self.write("compile_commands.json", json.dumps([entry]))
        command = ["clangd-22", "--background-index=false", "--log=error"]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as self.server:
            self.send("initialize", 0, capabilities={})
            text = {**self.document, "languageId": "cuda", "text": SOURCE}
            self.send("textDocument/didOpen", textDocument=text)
            found = self.receive(lambda m: m.get("params", {}).get("uri") == text["uri"])["params"]
            self.assertEqual(
                [each["message"] for each in found["diagnostics"]],
                ["Use of undeclared identifier 'mistake'"],
            )
            for name, line, member in (("gain", 3, "level"), ("lane", 4, "index")):
                self.assertIn(name.title(), self.ask("hover", name[:3])["contents"]["value"])
                self.assertEqual(
                    self.ask("definition", name[:3])[0]["range"]["start"]["line"], line
                )
                items = self.ask("completion", f"{name}.")["items"]
                self.assertIn(member, [item["insertText"] for item in items])
            self.send("exit")
