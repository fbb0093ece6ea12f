package python

// opaqueAttr is what is known of an attribute of any object at all.
func (in *Interp) opaqueAttr(o *Opaque, name string) Value { return in.derive(o, "."+name) }

// opaqueItem is likewise for o[key].
func (in *Interp) opaqueItem(o *Opaque, _ Value) Value { return in.derive(o, "[]") }

// opaqueCall is likewise for o(args).
func (in *Interp) opaqueCall(o *Opaque, _ []Value, _ []Kwarg) Value { return in.derive(o, "()") }

// undefinedName stands in, while exploring, for a name that the code never defined.
func (in *Interp) undefinedName(name string) Value { return in.NewOpaque(name) }
