package python

import (
	"fmt"
	"slices"

	py "antlion/internal/sim/pysyntax"
)

// TracebackType is the type of an exception's __traceback__.
var TracebackType = NewType("traceback", ObjectType)

// A traceback is the frames that an exception passed through, outermost first.
type traceback struct {
	frames []*Frame
	of     *Exception
}

func (*traceback) Type() *Type { return TracebackType }

// hostCalls are the frames above the code's own, innermost first.
var hostCalls = []struct{ module, function string }{
	{hostModule, "execute"}, {hostModule, "handle"}, {hostModule, "app"},
	{"asyncio.events", "_run"}, {"asyncio.base_events", "run_forever"}, {hostModule, "<module>"},
}

func (in *Interp) hostFrame(i int) *Frame {
	if in.hostFrames == nil {
		for _, call := range hostCalls {
			code := NewCode(&py.Module{}, "", in.moduleFile(call.module))
			code.Name, code.Qualname = call.function, call.function
			module := in.standInModule(call.module)
			f := in.newFrame(code, module.Dict, nil)
			f.unfurnished = module
			if f.namespace = f.Globals; len(in.hostFrames) > 0 {
				in.hostFrames[len(in.hostFrames)-1].Back = f
			}
			in.hostFrames = append(in.hostFrames, f)
		}
	}
	return in.hostFrames[i]
}

// furnish fills in the globals of an application's frame. That is put off, as most payloads never read them.
func (in *Interp) furnish(f *Frame) *Frame {
	if f.unfurnished != nil {
		in.moduleTable(f.unfurnished)
		f.unfurnished = nil
	}
	return f
}

// Caller returns the frame that called the running native function.
func (in *Interp) Caller() *Frame {
	if in.frame == nil {
		return in.furnish(in.hostFrame(0))
	}
	in.keep(in.frame)
	return in.frame
}

// Above returns f.f_back, or nil. The application's frames are above the code's outermost one.
func (in *Interp) Above(f *Frame) *Frame {
	in.Budget.Step(1)
	switch {
	case f.Back != nil:
		return f.Back
	case slices.Contains(in.hostFrames, f), f.generator != nil && !f.generator.Running && !in.Explore:
		return nil
	}
	return in.hostFrame(0)
}

// Line returns the number of the line that f is at.
func (f *Frame) Line() int { return f.Code.Unit.Line(f.at.Start) }

func defineFrame(t *Type) {
	of := func(get func(in *Interp, f *Frame) Value) func(*Interp, Value) Value {
		return func(in *Interp, self Value) Value { return get(in, self.(*Frame)) }
	}
	t.Getters(Getters{
		"f_back": of(func(in *Interp, f *Frame) Value {
			if above := in.Above(f); above != nil {
				return above
			}
			return None
		}),
		"f_globals":  of(func(in *Interp, f *Frame) Value { return in.furnish(f).Globals }),
		"f_builtins": of(func(_ *Interp, f *Frame) Value { return f.Builtins }),
		"f_locals":   of(func(in *Interp, f *Frame) Value { return in.Locals(f) }),
		"f_code":     of(func(_ *Interp, f *Frame) Value { return f.Code }),
		"f_lineno":   of(func(_ *Interp, f *Frame) Value { return Int(f.Line()) }),
		"f_lasti":    of(func(in *Interp, _ *Frame) Value { return in.Gap("frame.f_lasti") }),
		"f_trace":    of(func(*Interp, *Frame) Value { return None }),
	}).Methods(Natives{"__repr__": func(in *Interp, c Call) Value {
		f := c.Self.(*Frame)
		return in.NewStr(fmt.Sprintf("<frame at %#x, file '%s', line %d, code %s>", in.ID(f), f.Code.Unit.Filename, f.Line(), f.Code.Name))
	}})
}

func defineGeneratorAttributes(prefix string, class *Type) {
	class.Getters(Getters{
		prefix + "frame": func(_ *Interp, self Value) Value {
			if g := self.(*Generator); !g.Done {
				return g.Frame
			}
			return None
		},
		prefix + "code":    func(_ *Interp, self Value) Value { return self.(*Generator).Frame.Code },
		prefix + "running": func(_ *Interp, self Value) Value { return Bool(self.(*Generator).Running) },
		"__name__":         func(_ *Interp, self Value) Value { return Const(self.(*Generator).Frame.Code.Name) },
		"__qualname__":     func(_ *Interp, self Value) Value { return Const(self.(*Generator).Frame.Code.Qualname) },
	}).Methods(Natives{"__repr__": func(in *Interp, c Call) Value {
		return in.NewStr(fmt.Sprintf("<%s object %s at %#x>", class.Name, c.Self.(*Generator).Frame.Code.Qualname, in.ID(c.Self)))
	}})
}

// Traceback returns e.__traceback__.
func (in *Interp) Traceback(e *Exception) Value {
	var frames []*Frame
	for f := e.Frame; f != nil; f = f.Back {
		in.Budget.Step(1)
		in.Budget.Alloc(SlotSize)
		if frames = append(frames, f); f == e.caughtIn {
			break
		}
	}
	if frames == nil {
		return None
	}
	slices.Reverse(frames)
	return &traceback{frames, e}
}

func defineTraceback(t *Type) {
	BaseException.Getters(Getters{"__traceback__": func(in *Interp, self Value) Value { return in.Traceback(self.(*Exception)) }})
	BaseException.Setter("__traceback__", func(_ *Interp, self, v Value) {
		if v == None {
			self.(*Exception).Frame = nil
		}
	})
	t.Getters(Getters{
		"tb_frame": func(_ *Interp, self Value) Value { return self.(*traceback).frames[0] },
		"tb_lasti": func(in *Interp, _ Value) Value { return in.Gap("traceback.tb_lasti") },
		"tb_lineno": func(_ *Interp, self Value) Value {
			tb := self.(*traceback)
			switch f, site := tb.frames[0], tb.of.Site; {
			case len(tb.frames) == 1 && site.Unit != nil:
				return Int(site.Unit.Line(site.Span.Start))
			case f == tb.of.caughtIn && tb.of.caughtAt > 0:
				return Int(f.Code.Unit.Line(tb.of.caughtAt))
			}
			return Int(tb.frames[0].Line())
		},
		"tb_next": func(in *Interp, self Value) Value {
			tb := self.(*traceback)
			if len(tb.frames) == 1 {
				return None
			}
			in.Budget.Alloc(ObjectSize)
			return &traceback{tb.frames[1:], tb.of}
		},
	})
}
