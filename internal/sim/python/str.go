package python

import "unicode"

var strIteratorType = NewIteratorType("str_ascii_iterator")

func defineStr(t *Type) {
	t.Constructor(strConstruct).StaticMethods(Natives{"maketrans": strMakeTrans})
	strandMethods{
		"__str__":     func(s strand, c Call) Value { return c.Self },
		"__repr__":    func(s strand, _ Call) Value { return s.in.NewStr(s.quoted()) },
		"__len__":     func(s strand, _ Call) Value { return Int(s.length()) },
		"__getitem__": strItem,
		"__iter__":    strIterate,
		"translate":   strTranslate,
		"encode": func(s strand, c Call) Value {
			args := s.in.Bind(c, "encoding?", "errors?")
			encoding, errors := s.in.codecArguments(c, args[0], args[1])
			return s.in.NewBytes(s.in.Encode(s.text, encoding, errors))
		},
	}.define(t)
}

func strConstruct(in *Interp, c Call) Value {
	args := in.Bind(c, "object?", "encoding?", "errors?")
	if args[0] == nil {
		return Const("")
	}
	if args[1] == nil && args[2] == nil {
		if s, ok := args[0].(*Str); ok {
			return s
		}
		return in.NewStr(in.Str(args[0]))
	}
	switch in.Known(args[0]).(type) {
	case *Bytes:
	case *Str:
		in.Raise(TypeError, "decoding str is not supported")
	default:
		in.Raise(TypeError, "decoding to str: need a bytes-like object, %s found", args[0].Type().Name)
	}
	encoding, errors := in.codecArguments(c, args[1], args[2])
	return in.NewStr(in.Decode(in.Data(args[0]), encoding, errors))
}

func strItem(s strand, c Call) Value {
	key := s.in.Bind(c, "key")[0]
	if slice, ok := key.(*Slice); ok {
		return s.result(s.slice(slice))
	}
	if !actsAsIndex(key) {
		s.in.Raise(TypeError, "string indices must be integers, not '%s'", key.Type().Name)
	}
	i := s.in.strandPosition(s.in.Int(key), s.length(), "string index")
	return s.result(s.between(i, i+1))
}

func (in *Interp) strandPosition(i, length int, noun string) int {
	if i < 0 {
		i += length
	}
	if i < 0 || i >= length {
		in.Raise(IndexError, "%s out of range", noun)
	}
	return i
}

func (s strand) slice(slice *Slice) string {
	start, step, count := s.in.SliceIndices(slice, s.length())
	if count == 0 {
		return ""
	}
	if step == 1 {
		return s.between(start, start+count)
	}
	if step < 0 {
		s.in.Decoded("reversed")
	}
	s.in.payRunes(count)
	out, offsets := make([]byte, 0, count), s.offsets()
	for n := range count {
		if i := start + n*step; offsets == nil {
			out = append(out, s.text[i])
		} else {
			out = append(out, s.text[offsets[i]:offsets[i+1]]...)
		}
	}
	return string(out)
}

func strIterate(s strand, _ Call) Value {
	rest := s.text
	return s.in.NewIterator(strIteratorType, func() Value {
		if rest == "" {
			return nil
		}
		_, size := firstRune(rest)
		char := rest[:size]
		rest = rest[size:]
		return s.in.NewStr(char)
	})
}

func strFromCode(in *Interp, c Call) Value {
	code := in.Int(in.Bind(c, "i")[0])
	if code < 0 || code > unicode.MaxRune {
		in.Raise(ValueError, "chr() arg not in range(0x110000)")
	}
	in.Decoded("character codes")
	return in.NewStr(runeText(rune(code)))
}

func strCode(in *Interp, c Call) Value {
	v := in.Known(in.Bind(c, "c")[0])
	switch v.(type) {
	case *Str, *Bytes:
	default:
		in.Raise(TypeError, "ord() expected string of length 1, but %s found", v.Type().Name)
	}
	s := in.strandOf(v)
	r, size := s.first(s.text)
	if size == 0 || size != len(s.text) {
		in.Raise(TypeError, "ord() expected a character, but string of length %d found", s.length())
	}
	return Int(max(r, -r))
}

func strTranslate(s strand, c Call) Value {
	in, out := s.in, strBuffer{in: s.in}
	table := in.Bind(c, "table")[0]
	for _, r := range Runes(s.text) {
		var to Value
		if d, ok := table.(*Dict); ok {
			to = d.Get(in, Int(r))
		} else {
			in.Catch(LookupError, func() { to = in.Item(table, Int(r)) })
		}
		switch to := in.Known(to).(type) {
		case nil:
			out.addRune(r)
		case *Str:
			out.add(to.Text)
		case Int:
			if to < 0 || to > unicode.MaxRune {
				in.Raise(ValueError, "character mapping must be in range(0x110000)")
			}
			out.addRune(rune(to))
		default:
			if to != None {
				in.Raise(TypeError, "character mapping must return integer, None or str")
			}
		}
	}
	in.Decoded("translate")
	return in.NewStr(out.String())
}

func strMakeTrans(in *Interp, c Call) Value {
	args := in.Bind(c, "x", "y?", "z?")
	if args[1] == nil {
		return in.strTableFromDict(args[0])
	}
	from, to, table := in.Text(args[0]), in.Text(args[1]), in.NewDict()
	if in.runeCount(from) != in.runeCount(to) {
		in.Raise(ValueError, "the first two maketrans arguments must have equal length")
	}
	for _, r := range Runes(from) {
		replacement, size := firstRune(to)
		to = to[size:]
		table.Set(in, Int(r), Int(replacement))
	}
	if args[2] != nil {
		for _, r := range Runes(in.Text(args[2])) {
			table.Set(in, Int(r), None)
		}
	}
	return table
}

func (in *Interp) strTableFromDict(v Value) Value {
	if _, ok := in.Known(v).(*Dict); !ok {
		in.Raise(TypeError, "if you give only one argument to maketrans it must be a dict")
	}
	table := in.NewDict()
	for key, to := range in.Mapping(v) {
		if s, ok := key.(*Str); ok {
			r, size := firstRune(s.Text)
			if size == 0 || size != len(s.Text) {
				in.Raise(ValueError, "string keys in translate table must be of length 1")
			}
			key = Int(r)
		}
		table.Set(in, key, to)
	}
	return table
}
