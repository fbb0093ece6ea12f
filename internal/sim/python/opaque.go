package python

import (
	"slices"
	"strings"
)

const (
	maxPath = 200
	maxGaps = 32
)

// OpaqueType is the type of an [Opaque]. It has no methods: each operation
// checks for an opaque operand first.
var OpaqueType = NewType("object", ObjectType)

// An Opaque stands for a value that is not modelled or not known.
type Opaque struct {
	// Path is how it was reached, such as "numpy.linalg.svd()[]".
	Path   string
	Origin Origin
}

func (*Opaque) Type() *Type { return OpaqueType }

// mark is what stands for o within a string.
func (in *Interp) mark(o *Opaque) string {
	if in.Unmarked {
		return ""
	}
	return "‹" + o.Path + "›"
}

// NewOpaque returns a value that is not known, through no fault of the model.
func (in *Interp) NewOpaque(path string) *Opaque {
	if len(path) > maxPath {
		in.Budget.Scanned(len(path))
		path = "…" + strings.ToValidUTF8(path[len(path)-maxPath/2:], "")
	}
	in.Budget.Alloc(ObjectSize + len(path))
	origin := in.taint
	origin.Unknown = true
	return &Opaque{Path: path, Origin: origin}
}

// Gap returns an opaque value for a name that real Python has and the model lacks.
func (in *Interp) Gap(path string) *Opaque {
	o := in.NewOpaque(path)
	if len(in.Gaps) < maxGaps && !slices.Contains(in.Gaps, o.Path) {
		in.Gaps = append(in.Gaps, o.Path)
	}
	return o
}

// derive returns what comes of doing something to o.
func (in *Interp) derive(o *Opaque, suffix string) *Opaque {
	next := in.NewOpaque(o.Path + suffix)
	next.Origin = o.Origin
	return next
}

func firstOpaque(values ...Value) *Opaque {
	for _, v := range values {
		if o, ok := v.(*Opaque); ok {
			return o
		}
	}
	return nil
}

// Known returns v, unwrapped, and taints the running native function with its
// origin. If v is opaque it abandons that function, whose result is opaque too.
func (in *Interp) Known(v Value) Value {
	in.Taint(OriginOf(v))
	if o, ok := v.(*Opaque); ok {
		in.abandoned = o
		panic(o)
	}
	return Unwrap(v)
}
