package pysyntax

import (
	"fmt"
	"go/build"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"antlion/internal/testkit/slow"

	"pgregory.net/rapid"
)

// shape is a text that grows by repeating its middle.
type shape struct{ name, head, unit, tail string }

func (s shape) text(size int) string {
	return s.head + strings.Repeat(s.unit, size/len(s.unit)) + s.tail
}

var chains = []shape{
	{"sum", "", "1+", "1"},
	{"attributes", "", "a.", "a"},
	{"calls", "f", "()", ""},
	{"unary", "", "-", "1"},
	{"not", "", "not ", "1"},
	{"power", "", "2**", "2"},
	{"conditional", "", "1 if 1 else ", "1"},
	{"lambda", "", "lambda:", "1"},
	{"lambda-default", "", "lambda a=", "1"},
	{"elif", "if 1:1\n", "elif 1:1\n", ""},
	{"pattern", "match x:\n case ", "a.", "a: 1"},
}

var shapes = append([]shape{
	{"code", "", "def f(a, b=1):\n    return [os.path.join(x, 'y') for x in a if x > b]\n", ""},
	{"prose", "", "It's a plain sentence (with an aside), and nobody would call it code.\n", ""},
	{"list", "[", "1,", "]"},
	{"brackets", "", "(", ""},
	{"open-lines", "", "x = (\n", ""},
	{"open-with", "", "with (a,\n", ""},
	{"open-match", "", "match (\n", ""},
	{"nested-with", "", "with " + strings.Repeat("(", 150) + "a" + strings.Repeat(")", 150) + " as b: 1\n", ""},
	{"juxtaposed", "(", "a ", ")"},
	{"legacy", "", "print ", ""},
	{"semicolons", "", "a b;", ""},
	{"open-fstrings", "", "f'{", ""},
	{"nested-fstrings", "", strings.Repeat("f'{", 100) + "'#'" + strings.Repeat("=}'", 100) + "\n", ""},
	{"adjacent-strings", "", "'a' f'b' ", ""},
	{"named-escapes", "'", `\N{`, "'"},
	{"quotes", "", "'\n", ""},
	{"octal", "0o", "7", ""},
	{"decimal", "", "7", ""},
	{"accents", "a", "\u0301", ""},
	{"stacked-chains", strings.Repeat("(", 150), "a" + strings.Repeat(".a", 3000) + ")+", "1"},
}, chains...)

// checkTree verifies the promises that hold for every input, and returns the depth of the tree.
func checkTree(t rapid.TB, src string, node Node, parent Span) int {
	if reflect.ValueOf(node).IsNil() {
		t.Fatalf("%.200q: nil %T", src, node)
	}
	span := node.Pos()
	if span.Start < 0 || span.Start > span.End || span.End > parent.End {
		t.Fatalf("%.200q: %T at %v within %v", src, node, span, parent)
	}
	depth := 0
	Inspect(node, func(child Node) bool {
		if child != node {
			depth = max(depth, checkTree(t, src, child, span))
		}
		return child == node
	})
	return depth + 1
}

func checkInvariants(t rapid.TB, src string) {
	whole := Span{0, len(src)}
	module, errs := Parse(src)
	expr, exprErrs := ParseExpr(src)
	if depth := max(checkTree(t, src, module, whole), checkTree(t, src, expr, whole)); depth > MaxDepth {
		t.Fatalf("%.200q: depth %d", src, depth)
	}
	for _, list := range [][]*Error{errs, exprErrs, Check(module, src)} {
		if len(list) > MaxErrors {
			t.Fatalf("%.200q: %d errors", src, len(list))
		}
		for _, e := range list {
			if e.Line < 1 || e.Column < 1 || e.Span.Start > e.Span.End || e.Span.End > len(src) {
				t.Fatalf("%.200q: misplaced %#v", src, e)
			}
		}
	}
	damaged := false
	Inspect(module, func(node Node) bool {
		switch node.(type) {
		case *BadStmt, *BadExpr:
			damaged = true
		}
		return true
	})
	if damaged != (errs != nil) && !strings.Contains(src, "\x00") {
		t.Fatalf("%.200q: Bad nodes: %t, errors: %v", src, damaged, errs)
	}
}

func TestHostileShapes(t *testing.T) {
	slow.Test(t)
	for _, s := range shapes {
		checkInvariants(t, s.text(32<<10))
	}
}

func TestChainsAreLimited(t *testing.T) {
	slow.Test(t)
	for _, s := range chains {
		src := s.text(len(s.unit) * 2 * MaxDepth)
		if _, errs := Parse(src); errs == nil || errs[0].Kind != RecursionError {
			t.Errorf("%s: got %v, want a RecursionError", s.name, errs)
		}
		checkInvariants(t, src)
	}
}

func TestLimitsLeaveRoom(t *testing.T) {
	echoes := strings.Repeat("f'{", 100) + "a" + strings.Repeat("=}'", 100) + "\n"
	var blocks strings.Builder
	for level := range maxIndents {
		blocks.WriteString(strings.Repeat(" ", level) + "if 1:\n")
	}
	blocks.WriteString(strings.Repeat(" ", maxIndents))
	for _, c := range []struct{ src, oneMore, want string }{
		{strings.Repeat("chr(1)+", maxNesting-100) + "a", strings.Repeat("+a", 1000), "maximum recursion depth"},
		{strings.Repeat("9", maxIntDigits), "9", "Exceeds the limit (4300 digits)"},
		{echoes, strings.Repeat(echoes, 10), "f-string: expressions nested too deeply"},
		{blocks.String() + "a", "\n" + strings.Repeat(" ", maxIndents+1) + "a", "too many levels of indentation"},
	} {
		if _, errs := Parse(c.src); errs != nil {
			t.Errorf("%.40q: %v", c.src, errs)
		}
		if _, errs := Parse(c.src + c.oneMore); errs == nil || !strings.HasPrefix(errs[0].Msg, c.want) {
			t.Errorf("%.40q: got %v, want %s", c.src, errs, c.want)
		}
	}
}

// Each bracket here holds many levels of the tree that no chain accounts for.
func TestDeepestTree(t *testing.T) {
	src := strings.Repeat("a[0 or 0 and 0<await ", maxBrackets) + "a" + strings.Repeat(".a", maxNesting-2*maxBrackets) +
		strings.Repeat("**0 if 0 else 0:,]", maxBrackets)
	if _, errs := Parse(src); errs != nil {
		t.Fatal(errs)
	}
	checkInvariants(t, src)
}

func TestSplicedSnippets(t *testing.T) {
	var sources []string
	readSnippets(t, func(v verdict) { sources = append(sources, v.Source) })
	piece := rapid.Custom(func(t *rapid.T) string {
		src := rapid.SampledFrom(sources).Draw(t, "snippet")
		end := len(src) - rapid.IntRange(0, len(src)).Draw(t, "dropped")
		return src[rapid.IntRange(0, end).Draw(t, "start"):end] + rapid.SampledFrom([]string{"", "\n", "\n "}).Draw(t, "gap")
	})
	texts := rapid.SliceOfN(piece, 1, 5)
	for seed := range 5000 {
		checkInvariants(t, strings.Join(texts.Example(seed), ""))
	}
	for _, src := range sources {
		for end := range len(src) {
			checkInvariants(t, src[:end])
		}
	}
}

func FuzzParse(f *testing.F) {
	readSnippets(f, func(v verdict) { f.Add(v.Source) })
	f.Fuzz(func(t *testing.T, src string) { checkInvariants(t, src) })
}

func TestImportsNoIO(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range pkg.Imports {
		if root, _, _ := strings.Cut(path, "/"); root == "os" || root == "net" || root == "syscall" {
			t.Errorf("imports %s", path)
		}
	}
}

// BenchmarkShapes shows linear time as equal MB/s at both sizes.
func BenchmarkShapes(b *testing.B) {
	for _, s := range shapes {
		for _, size := range []int{256 << 10, 4 << 20} {
			src := s.text(size)
			b.Run(fmt.Sprintf("%s/%dKiB", s.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				b.ReportAllocs()
				for b.Loop() {
					Parse(src)
				}
			})
		}
	}
}

func TestExtremeFloatsAreExact(t *testing.T) {
	for _, text := range strings.Fields(`5e-324 2e-324 2.5E-324 .1e-310 017.e-320 0e-300 0300 2.2250738585072011e-308
		1.7976931348623158e308 1.7976931348623159e+308 1e400`) {
		if want, _ := strconv.ParseFloat(text, 64); floatValue(text) != want {
			t.Errorf("%s is %v, want %v", text, floatValue(text), want)
		}
	}
}
