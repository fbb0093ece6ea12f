package numpy

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"antlion/internal/sim/python"
)

// NumPy's print options. Past them it abbreviates, or turns to exponents.
const (
	lineWidth  = 75
	precision  = 8
	maxPrinted = 1000
)

var textMethods = python.Natives{
	"__str__": on(func(in *python.Interp, a *array, _ python.Call) value { return in.NewStr(a.text(in, "", 0)) }),
	"__repr__": on(func(in *python.Interp, a *array, _ python.Call) value {
		switch {
		case len(a.shape) == 0 && a.dtype == boolean:
			return in.NewStr("np." + a.text(in, "", 0) + "_")
		case len(a.shape) == 0:
			return in.NewStr("np." + a.Type().Name + "(" + a.text(in, "", 0) + ")")
		case a.dtype == single || len(a.data) == 0:
			return in.NewStr("array(" + a.text(in, ",", len("array(")) + ", dtype=" + scalarTypes[a.dtype].Name + ")")
		}
		return in.NewStr("array(" + a.text(in, ",", len("array(")) + ")")
	}),
}

func shapeText(shape []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ",")
	if len(shape) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// shortest returns an element with no more digits than its type needs.
func (a *array) shortest(i int) float64 {
	if a.dtype != single {
		return a.data[i]
	}
	x, _ := strconv.ParseFloat(strconv.FormatFloat(a.data[i], 'g', -1, 32), 64) // it was just formatted
	return x
}

func (a *array) text(in *python.Interp, comma string, indent int) string {
	switch {
	case len(a.shape) == 0 && a.dtype == single:
		return in.Repr(python.Float(a.shortest(0)))
	case len(a.shape) == 0:
		return in.Repr(a.plain(0))
	case len(a.data) == 0:
		return "[]"
	case len(a.data) > maxPrinted:
		unmodelled(in, "array2string")
	}
	in.Budget.Step(10 * len(a.data) * len(a.shape))
	return layOut(a.cells(in), a.shape, comma, indent+1)
}

// cells returns the elements in one width, with their points in line.
func (a *array) cells(in *python.Interp) []string {
	parts, left, right := make([][2]string, len(a.data)), 0, 0
	if a.dtype == boolean {
		left = len("False")
	}
	for i, x := range a.data {
		if parts[i][0] = in.Repr(a.plain(i)); a.dtype >= single {
			if size := math.Abs(x); !(size < 1e8) || size != 0 && size < 1e-4 {
				unmodelled(in, "array2string")
			}
			units, fraction, _ := strings.Cut(strconv.FormatFloat(a.shortest(i), 'f', precision, 64), ".")
			parts[i] = [2]string{units, "." + strings.TrimRight(fraction, "0")}
		}
		left, right = max(left, len(parts[i][0])), max(right, len(parts[i][1]))
	}
	cells := make([]string, len(parts))
	for i, part := range parts {
		cells[i] = fmt.Sprintf("%*s%-*s", left, part[0], right, part[1])
	}
	return cells
}

func layOut(cells []string, shape []int, comma string, indent int) string {
	margin, size := strings.Repeat(" ", indent), len(cells)/shape[0]
	var parts []string
	if len(shape) > 1 {
		for i := range shape[0] {
			parts = append(parts, layOut(cells[i*size:(i+1)*size], shape[1:], comma, indent+1))
		}
	} else {
		perLine := max(1, (lineWidth-indent)/(len(cells[0])+len(comma)+1))
		for ; len(cells) > 0; cells = cells[min(perLine, len(cells)):] {
			parts = append(parts, strings.Join(cells[:min(perLine, len(cells))], comma+" "))
		}
	}
	return "[" + strings.Join(parts, comma+strings.Repeat("\n", max(1, len(shape)-1))+margin) + "]"
}
