package world

import (
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/numpy"
)

// This file has the functions of numpy and pandas that read or write a file or URL. Package numpy has the arrays.

func (*world) fillLinalg(m *python.Module) { m.Dict.Missing = numpy.LinalgMember }

func (w *world) fillNumPy(m *python.Module) {
	m.Dict.Missing = numpy.Member
	w.define(m, functions{
		"loadtxt genfromtxt fromfile fromregex memmap load": w.dataReader(m),
		"save savez savetxt": func(c call) value {
			if file := w.dataSource(c); !w.inMemory(file) {
				w.touchFile(effect.WriteFile, w.payForLookup(w.text(file)), "")
			}
			return nil
		},
	})
}

func (w *world) fillPandas(m *python.Module) {
	const readers = "read_csv read_table read_fwf read_json read_html read_xml " +
		"read_excel read_parquet read_feather read_pickle"
	w.define(m, functions{readers: w.dataReader(m)})
}

// dataSource returns a reader's first argument, under any of its names.
func (w *world) dataSource(c call) value {
	for name := range strings.FieldsSeq("fname filename filepath_or_buffer path_or_buf path_or_buffer path io") {
		if v := c.Kwarg(name); v != nil {
			return v
		}
	}
	return w.required(c, 0, "file")
}

func (w *world) inMemory(source value) bool {
	switch python.Unwrap(source).(type) {
	case *python.Str, *python.Bytes, *python.Opaque, *filePath:
		return false
	}
	return true
}

func (w *world) dataReader(m *python.Module) func(call) value {
	return func(c call) value {
		source := w.dataSource(c)
		if !w.inMemory(source) {
			name := strings.TrimPrefix(w.text(source), "file://")
			if strings.Contains(name, "://") {
				return w.request("GET", name)
			}
			source = w.readFile(w.payForLookup(name), true)
		}
		if c.Name == "read_pickle" || c.Name == "load" && w.Flag(argument(c, 2, "allow_pickle")) {
			return w.CallMethod(w.FindModule("pickle"), "loads", w.CallMethod(source, "read"))
		}
		return w.Gap(m.Name + "." + c.Name + "()")
	}
}
