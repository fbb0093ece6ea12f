package python

import (
	"slices"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/pysyntax"
)

// The limits on what a payload may unpack.
const (
	maxLayers     = 64
	maxLayerDepth = 16
)

// A Site is a place in the code.
type Site struct {
	// Layer is 0 for code that the caller compiled, or else numbers Interp.Layers from 1.
	Layer int
	Unit  *Unit // nil if no code was running
	Span  pysyntax.Span
	// Defining says that a decorator, default, annotation or class body led here.
	Defining bool
}

// Site returns the place that is being evaluated.
func (in *Interp) Site() Site {
	if in.frame == nil {
		return Site{}
	}
	unit := in.frame.Code.Unit
	return Site{Layer: unit.Layer, Unit: unit, Span: in.frame.at, Defining: in.defining}
}

// An Action is a kind of [Observation].
type Action uint8

// The actions, with the fields they set.
const (
	ReadAttribute  Action = iota // Object, Name, Origin, Via, Result (nil if it failed)
	WriteAttribute               // Object, Name, Origin, Via, Result
	ReadItem                     // Object, Name (a string key), Origin, Result (nil if it failed)
	ReadGlobal                   // Name, Origin, Result; for a global, built-in or undefined name
	ImportModule                 // Name, Origin, Via, Result (nil if it failed)
	CallFunction                 // Object, Args, Kwargs; before any call from the code itself
	CauseEffect                  // Effect, Origin
)

// An Observation is something that the code did.
type Observation struct {
	Action Action
	Site   Site
	Object Value
	Name   string
	// Origin is that of the name, or of the effect's subject.
	Origin Origin
	// Via is empty for plain syntax, or else the means, such as "getattr" or "format".
	Via    string
	Result Value
	Args   []Value
	Kwargs []Kwarg
	Effect effect.Effect
}

// Report passes an observation on, with the present site.
func (in *Interp) Report(o Observation) {
	if in.Observe != nil {
		in.Budget.Step(1)
		o.Site = in.Site()
		in.Observe(o)
	}
}

// Cause reports an effect of the running native function.
func (in *Interp) Cause(kind effect.Kind, subject, detail string) {
	in.Budget.Scan(len(subject) + len(detail))
	in.Report(Observation{Action: CauseEffect, Effect: effect.Effect{Kind: kind, Subject: subject, Detail: detail}, Origin: in.taint})
}

// A Layer is a text that code holds as data and then has run or loaded.
type Layer struct {
	Kind   string // python, template, pickle, marshal or yaml
	Via    string // the function that takes it, such as "exec"
	Text   string
	Origin Origin
	Site   Site // of that function's call
	depth  int
}

// AddLayer records a layer found by the running native function and returns its number.
func (in *Interp) AddLayer(kind, via, text string) int {
	in.Budget.Scan(len(text))
	layer := Layer{Kind: kind, Via: via, Text: text, Origin: in.taint, Site: in.Site(), depth: 1}
	if parent := layer.Site.Layer; parent > 0 {
		layer.depth += in.Layers[parent-1].depth
	}
	if i := slices.IndexFunc(in.Layers, func(l Layer) bool { return l.Kind == kind && l.Text == text && l.depth == layer.depth }); i >= 0 {
		return i + 1
	}
	if layer.depth > maxLayerDepth || in.Explore && len(in.Layers) == maxLayers {
		in.OutOfMemory()
	}
	if len(in.Layers) == maxLayers {
		return maxLayers
	}
	in.Layers = append(in.Layers, layer)
	return len(in.Layers)
}
