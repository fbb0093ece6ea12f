// Package stdlib holds the modules that only compute: decoders, json, re, math
// and the like. Each has a file that registers it in init.
package stdlib

import "antlion/internal/sim/python"

var modules = map[string]func(in *python.Interp, m *python.Module){}

// Load returns a new instance of the named module, or nil if it is not one of these.
func Load(in *python.Interp, name string) *python.Module {
	fill := modules[name]
	if fill == nil {
		return nil
	}
	m := python.NewModule(name)
	fill(in, m)
	return m
}
