package numpy_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/numpy"
)

// run returns str() of an expression or of the exception it raises, and the interpreter.
func run(expression string) (text string, in *python.Interp) {
	in = python.New(python.Config{Budget: budget.New(budget.Limits{Steps: 200_000, Bytes: 4 << 20, Depth: 200})})
	defer in.Close()
	np, linalg := python.NewModule("numpy"), python.NewModule("numpy.linalg")
	np.Dict.Missing, linalg.Dict.Missing = numpy.Member, numpy.LinalgMember
	np.Set("linalg", linalg)
	in.Main.Set("np", np)
	in.Do(func() {
		if e := in.Try(func() { text = in.Str(in.Run(in.Compile(expression, "<test>", true), in.Main.Dict, nil)) }); e != nil {
			text = e.Class.Name + ": " + in.Str(e)
		}
	})
	return text, in
}

func TestResults(t *testing.T) {
	const matrix = "np.array([[1, 2], [3, 4]])"
	for expression, want := range map[string]string{
		"np.mean([1, 2, 4])":                          "2.3333333333333335",
		"np.sum([0.1] * 10)":                          "1.0",
		"[np.sum([1, 2]), np.max([1, 2.5])]":          "[np.int64(3), np.float64(2.5)]",
		"np.std([1, 2, 3, 4])":                        "1.118033988749895",
		"np.var([1, 2, 3], ddof=1)":                   "1.0",
		"np.median([4, 1, 3, 2])":                     "2.5",
		"np.linalg.norm(np.array([4, 6]) - [1, 2])":   "5.0",
		"np.clip(1.5, 0, 1), np.clip([-1, 5], 0, 2)":  "(np.float64(1.0), array([0, 2]))",
		"np.sqrt([1, 2, 100])":                        "[ 1.          1.41421356 10.        ]",
		"repr(np.float32(0.1) * 2)":                   "np.float32(0.2)",
		"np.float64(1) / 0, 1 - np.int64(3)":          "(np.float64(inf), np.int64(-2))",
		"isinstance(np.mean([1]), float)":             "True",
		"isinstance(np.int64(1), int)":                "False",
		"round(np.mean([1, 2, 4]), 2) == 2.33":        "True",
		"f'{np.mean([1, 2]):.2f} {np.int64(3):03}'":   "1.50 003",
		"(np.array([1, 2]) == [1, 3]).mean()":         "0.5",
		"np.arange(5)[np.arange(5) % 2 == 0]":         "[0 2 4]",
		"'abc'[np.argmax([1, 9, 2])]":                 "b",
		"sum(np.arange(4)), np.arange(3).tolist()":    "(np.int64(6), [0, 1, 2])",
		"np.where(np.array([1, -1]) > 0, 1.5, 0)":     "[1.5 0. ]",
		"np.arange(6).reshape(-1, 3).T.shape":         "(3, 2)",
		"[a := np.zeros(2), a.__setitem__(-1, 3)][0]": "[0. 3.]",
		matrix + " @ " + matrix:                       "[[ 7 10]\n [15 22]]",
		matrix + ".sum(axis=0) * [10, 1]":             "[40  6]",
		matrix + "[:, 1]":                             "[2 4]",
		"np.dot([1, 2], [1])":                         "ValueError: shapes (2,) and (1,) not aligned: 2 (dim 0) != 1 (dim 0)",
		"np.ones(2) + np.ones(3)":                     "ValueError: operands could not be broadcast together with shapes (2,) (3,) ",
		"np.max([])":                                  "ValueError: zero-size array to reduction operation maximum which has no identity",
	} {
		if got, in := run(expression); got != want || len(in.Gaps) > 0 {
			t.Errorf("%s = %q with gaps %v, want %q", expression, got, in.Gaps, want)
		}
	}
}

func TestWhatIsNotModelledIsAGap(t *testing.T) {
	for _, expression := range []string{"np.array(['a'])", "np.sum([1], keepdims=True)", "np.int64(2) ** 60", "np.ones(2).cumsum()"} {
		if got, in := run(expression); len(in.Gaps) != 1 {
			t.Errorf("%s = %q with gaps %v", expression, got, in.Gaps)
		}
	}
}

func TestNoArgumentsPanic(t *testing.T) {
	operand := rapid.SampledFrom(strings.Fields(`0 -1 2 1.5 np.nan 10**15 None 'a' [] [[]] [1,2] (0,1) (2,-1) (10**9,10**9,0) slice(0,0)
		np.ones((2,2)) np.ones((0,2)) np.ones((2,1,2)) np.arange(2) np.float32(1) np.mean([1]) [True,False] object.__new__(np.ndarray)`))
	name := rapid.SampledFrom(strings.Fields(`array zeros arange sort reshape sum std argmax median dot where clip round power linalg.norm
		ndarray.__getitem__ ndarray.__setitem__ ndarray.__repr__ ndarray.tolist ndarray.__lt__ float64 int64`))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			expression := "np." + name.Draw(t, "name") + "(" + strings.Join(rapid.SliceOfN(operand, 0, 3).Draw(t, "args"), ",") + ")"
			if _, in := run(expression); in.Bug != nil {
				t.Fatalf("%s: %v", expression, in.Bug)
			}
		}
	})
}
