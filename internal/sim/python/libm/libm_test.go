package libm

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyAHugeQuotientCostsSteps(t *testing.T) {
	if small, huge := ModSteps(1e9, 7), ModSteps(1e308, 5e-324); small != 0 || huge != Steps {
		t.Errorf("%d and %d steps, want 0 and %d", small, huge, Steps)
	}
}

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
