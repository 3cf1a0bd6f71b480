// cuctor's options, for llvm::opt.
include "llvm/Option/OptParser.td"

def general : OptionGroup<"general">, HelpText<"Options">;
def flags : OptionGroup<"flags">, HelpText<"For a build">;
def rewriting : OptionGroup<"rewriting">, HelpText<"To rewrite files">;
def wrapping : OptionGroup<"wrapping">, HelpText<"To wrap a compiler">;

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;

// Its value is the next word, or follows a '='.
multiclass Valued<string prefix, string name, string value, string help> {
  def NAME : Separate<[prefix], name>, MetaVarName<value>, HelpText<help>;
  def NAME#_eq : Joined<[prefix], name#"=">, Alias<!cast<Option>(NAME)>, Flags<[HelpHidden]>;
}

let Group = general in {
  def help : Switch<"help", "Print this text">;
  def h : Flag<["-"], "h">, Alias<help>;
  def clangd
      : Switch<"clangd", "Print a .clangd file, with which an editor understands the objects">;
  def version : Switch<"version", "Print the version">;
  def list_as : Joined<["--"], "list=">,
                MetaVarName<"text|json">,
                HelpText<"Give the list as a table or as JSON">;
  def list_objects : Switch<"list", "Show each device object: place, size, strategy and reason">,
                     Alias<list_as>,
                     AliasArgs<["text"]>;
  def bake : Switch<"bake", "Evaluate at build time what can be, and upload the rest">;
  defm bake_timeout : Valued<"--", "bake-timeout", "N",
                             "Give each baked object N seconds of processor time (default: 10)">;
  def shared : Switch<"shared", "Also construct __shared__ objects, once per block">;
  def color_when : Joined<["--"], "color=">,
                   MetaVarName<"WHEN">,
                   HelpText<"Colour messages: auto, always or never">;
  def color : Flag<["--"], "color">, Alias<color_when>, AliasArgs<["always"]>;
}
let Group = rewriting in {
  defm output
      : Valued<"-", "o", "OUT", "Write to OUT, not standard output; headers go to OUT.headers/">;
  defm out_dir : Valued<"--", "out-dir", "DIR",
                        "Write each file to DIR under its own name, and mirror each folder's tree">;
  def check : Switch<"check", "Write nothing; print a diff and exit 1 if an output is out of date">;
  defm names : Valued<"--", "names", "STYLE",
                      "What the output calls your files: portable, given or relative">;
  defm no_runtime
      : Valued<"--", "no-runtime", "FUNCTION",
               "Need no runtime: the output defines FUNCTION, which uploads the objects">;
  def device_only
      : Switch<"device-only", "Write no host code, and bake every object, as for NVRTC">;
  defm depfile : Valued<"--", "depfile", "FILE", "Write the files that were read, in Make syntax">;
  defm build_dir : Valued<"-", "p", "BUILD_DIR",
                          "Take each file's flags from BUILD_DIR/compile_commands.json">;
  defm compiler : Valued<"--", "nvcc", "PATH",
                         "The nvcc or clang++ to ask (default: $CUDACXX, or nvcc on the PATH)">;
  defm jobs : Valued<"--", "jobs", "N", "Work on N files at once (default: one for each core)">;
  def j : JoinedOrSeparate<["-"], "j">,
          Alias<jobs>,
          MetaVarName<"N">,
          HelpText<"The same as --jobs">;
}
let Group = wrapping in {
  def keep : Switch<"keep", "Leave the generated sources in OUTPUT.cuctor/">;
  def wrap : Switch<"wrap", "What follows is the command, whatever its name">;
}
let Group = flags in {
  def cflags : Switch<"cflags", "Print the flags that compile generated sources">;
  def libs : Switch<"libs", "Print the flags that link the runtime">;
  def cmake_dir : Switch<"cmake-dir", "Print the folder of the CMake package, for cuctor_DIR">;
}
