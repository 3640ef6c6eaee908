# This repository is its own tap. docs/installing.md has the commands.
class Dsymkit < Formula
  desc "Fast dsymutil replacement, with a DWARF indexer, shrinker and verifier"
  license "Apache-2.0" => { with: "LLVM-exception" }
  # The tap's clone is the source, so the formula works wherever the repository is hosted.
  head "file://#{File.expand_path("..", __dir__)}", using: :git, branch: "main"

  depends_on "boost" => :build
  depends_on "cmake" => :build
  depends_on "llvm@22" => :build # the programs link its static libraries
  depends_on "ninja" => :build
  depends_on "pkgconf" => :build
  depends_on "dwarfutils"
  depends_on "zstd"

  uses_from_macos "expat"
  uses_from_macos "zlib"

  def install
    llvm = Formula["llvm@22"]
    system "cmake", "-S", ".", "-B", "build", "-G", "Ninja", *std_cmake_args,
           "-DCMAKE_C_COMPILER=#{llvm.opt_bin}/clang",
           "-DCMAKE_CXX_COMPILER=#{llvm.opt_bin}/clang++",
           "-DLLVM_DIR=#{llvm.opt_lib}/cmake/llvm",
           "-Dlibdwarf_ROOT=#{Formula["dwarfutils"].opt_prefix}",
           "-DDSYMKIT_BUNDLE_LIBDWARF=OFF",
           "-DDSYMKIT_BUILD_TESTS=OFF"
    system "cmake", "--build", "build"
    system "cmake", "--install", "build"
  end

  def caveats
    <<~EOS
      To have clang or rustc run dsymkit-link as their dsymutil, see
        #{opt_share}/doc/dsymkit/recipes.md
      The plugin loads into llvm@22's clang, which you install yourself, and not into Apple's.
    EOS
  end

  test do
    (testpath/"main.c").write "int main(void) { return 0; }\n"
    system ENV.cc, "-g", "-c", "main.c"
    system ENV.cc, "main.o", "-o", "app"
    if OS.mac?
      system bin/"dsymkit-link", "--werror", "app"
      system bin/"dsymkit-verify", "--require-index", "--binary", "app", "app.dSYM"
      system bin/"dsymkit-shrink", "--only-backtraces", "--in-place", "app.dSYM"
    else
      system bin/"dsymkit-shrink", "app"
      system bin/"dsymkit-verify", "--require-index", "app"
    end
  end
end
