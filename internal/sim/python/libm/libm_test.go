package libm

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestModIsThatOfPackageMath(t *testing.T) {
	floats := rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Uint64(), math.Float64frombits),
		rapid.SampledFrom([]float64{0, 5e-324, -3, 1e308, math.Inf(1), math.NaN()}))
	rapid.Check(t, func(t *rapid.T) {
		x, y := floats.Draw(t, "x"), floats.Draw(t, "y")
		if got, want := Mod(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
