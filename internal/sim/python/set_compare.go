package python

import py "antlion/internal/sim/pysyntax"

// setCompare orders sets, and a dict's keys and items, by inclusion.
func setCompare(in *Interp, op py.Operator, self, other Value) Value {
	if class := other.Type(); !setIs(other) && class != dictKeys.view && class != dictItems.view {
		return NotImplemented
	}
	if op == py.NotEq {
		return in.negate(setCompare(in, py.Eq, self, other))
	}
	if !Ordered(op, in.Len(self)-in.Len(other)) {
		return Bool(false)
	}
	if op == py.Gt || op == py.GtE {
		self, other = other, self
	}
	for item := range in.Each(self) {
		if !in.Truth(in.contains(other, item)) {
			return Bool(false)
		}
	}
	return Bool(true)
}
