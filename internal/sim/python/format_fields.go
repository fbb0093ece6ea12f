package python

import (
	"iter"
	"strings"
)

// maxSpecNesting is how deep fields may be within the specifications of others.
const maxSpecNesting = 1

// A FormatField is literal text and the replacement field after it, if there is one.
type FormatField struct {
	Literal                string
	Present                bool
	Name, Conversion, Spec string
}

// A Formatter fills in the fields of a template, as str.format does. Use each one once.
type Formatter struct {
	// Lookup returns the argument that a field starts with, given an Int or a *Str.
	Lookup func(key Value) Value
	// Convert and Format, if set, replace [Interp.ConvertField] and [Interp.Format].
	Convert func(v Value, conversion string) Value
	Format  func(v Value, spec string) string

	automatic int
	manual    bool
}

func defineStrFormat(t *Type) {
	t.Methods(Natives{
		"format": func(in *Interp, c Call) Value {
			return in.formatWith(c.Self, func(key Value) Value { return in.formatArgument(c, key) })
		},
		"format_map": func(in *Interp, c Call) Value {
			mapping := in.Bind(c, "mapping")[0]
			return in.formatWith(c.Self, func(key Value) Value {
				if key.Type() == IntType {
					in.Raise(ValueError, "Format string contains positional fields")
				}
				return in.Item(mapping, key)
			})
		},
	})
}

func (in *Interp) formatWith(template Value, lookup func(Value) Value) Value {
	f := Formatter{Lookup: lookup}
	return in.NewStr(f.Fill(in, template))
}

func (in *Interp) formatArgument(c Call, key Value) Value {
	if i, ok := key.(Int); ok {
		if int(i) < len(c.Args) {
			return c.Args[i]
		}
		// An opaque iterable gives one argument, which stands for them all.
		if o := firstOpaque(c.Args[max(len(c.Args)-1, 0):]...); o != nil {
			return o
		}
		in.Raise(IndexError, "Replacement index %d out of range for positional args tuple", i)
	}
	in.payRunes(len(c.Kwargs))
	v := c.Kwarg(in.Text(key))
	if v == nil {
		in.Throw(in.NewException(KeyError, key))
	}
	return v
}

// Fill returns the template, a str, with its fields replaced.
func (f *Formatter) Fill(in *Interp, template Value) string {
	return f.fill(in, in.Text(template), OriginOf(template), 0)
}

func (f *Formatter) fill(in *Interp, template string, origin Origin, depth int) string {
	out := strBuffer{in: in}
	for field := range in.FormatFields(template) {
		if out.add(field.Literal); !field.Present {
			continue
		}
		if depth > maxSpecNesting {
			in.Raise(ValueError, "Max string recursion exceeded")
		}
		v := f.Field(in, &Str{Text: field.Name, Origin: origin})
		if f.Convert != nil {
			v = f.Convert(v, field.Conversion)
		} else {
			v = in.ConvertField(v, field.Conversion)
		}
		if spec := f.fill(in, field.Spec, origin, depth+1); f.Format != nil {
			out.add(f.Format(v, spec))
		} else {
			out.add(in.Format(v, spec))
		}
	}
	return out.String()
}

// Field returns the value that a field's name, such as "0.real" or "a[key]", leads to.
func (f *Formatter) Field(in *Interp, name *Str) Value {
	first, rest := cutFieldName(name.Text)
	v := f.Lookup(f.argumentKey(in, first, name.Origin))
	for rest != "" {
		opener, part, closed := rest[0], "", true
		switch opener {
		case '.':
			part, rest = cutFieldName(rest[1:])
		case '[':
			part, rest, closed = strings.Cut(rest[1:], "]")
		default:
			in.Raise(ValueError, "Only '.' or '[' may follow ']' in format field specifier")
		}
		switch {
		case !closed:
			in.Raise(ValueError, "Missing ']' in format string")
		case part == "":
			in.Raise(ValueError, "Empty attribute in format string")
		case opener == '.':
			v = in.Reach(v, &Str{Text: part, Origin: name.Origin}, "format")
		default:
			v = in.Item(v, in.fieldKey(part, name.Origin))
		}
	}
	return v
}

func cutFieldName(name string) (first, rest string) {
	if at := strings.IndexAny(name, ".["); at >= 0 {
		return name[:at], name[at:]
	}
	return name, ""
}

func (in *Interp) fieldKey(text string, origin Origin) Value {
	if strings.Trim(text, "0123456789") == "" {
		return Int(in.formatCount(text))
	}
	return &Str{Text: text, Origin: origin}
}

func (f *Formatter) argumentKey(in *Interp, text string, origin Origin) Value {
	if text == "" {
		if f.manual {
			in.Raise(ValueError, "cannot switch from manual field specification to automatic field numbering")
		}
		f.automatic++
		return Int(f.automatic - 1)
	}
	key := in.fieldKey(text, origin)
	if f.manual = f.manual || key.Type() == IntType; f.manual && f.automatic > 0 {
		in.Raise(ValueError, "cannot switch from automatic field numbering to manual field specification")
	}
	return key
}

// ConvertField applies the conversion "s", "r" or "a", or none.
func (in *Interp) ConvertField(v Value, conversion string) Value {
	switch conversion {
	case "":
	case "s":
		return in.NewStr(in.Str(v))
	case "r":
		return in.NewStr(in.Repr(v))
	case "a":
		return in.NewStr(in.ASCII(v))
	default:
		in.Raise(ValueError, "Unknown conversion specifier %s", conversion)
	}
	return v
}

// FormatFields parses a template as it goes, as string.Formatter.parse does.
func (in *Interp) FormatFields(template string) iter.Seq[FormatField] {
	return func(yield func(FormatField) bool) {
		in.payRunes(len(template))
		for rest := template; rest != ""; {
			in.Budget.Step(nativeSteps)
			var field FormatField
			switch at := strings.IndexAny(rest, "{}"); {
			case at < 0:
				field.Literal, rest = rest, ""
			case at+1 < len(rest) && rest[at+1] == rest[at]:
				field.Literal, rest = rest[:at+1], rest[at+2:]
			case rest[at] == '}' || at+1 == len(rest):
				in.Raise(ValueError, "Single '%c' encountered in format string", rest[at])
			default:
				field.Literal, field.Present = rest[:at], true
				rest = in.parseField(&field, rest[at+1:])
			}
			if !yield(field) {
				return
			}
		}
	}
}

// parseField reads what follows an opening brace, and returns what is after the field.
func (in *Interp) parseField(field *FormatField, text string) (rest string) {
	end := 0
	for bracket := false; end < len(text) && (bracket || strings.IndexByte("{}:!", text[end]) < 0); end++ {
		bracket = text[end] == '[' || bracket && text[end] != ']'
	}
	switch field.Name, rest = text[:end], text[end:]; {
	case rest == "":
		in.Raise(ValueError, "expected '}' before end of string")
	case rest[0] == '{':
		in.Raise(ValueError, "unexpected '{' in field name")
	case rest == "!":
		in.Raise(ValueError, "end of string while looking for conversion specifier")
	case rest[0] == '!':
		_, size := firstRune(rest[1:])
		if field.Conversion, rest = rest[1:1+size], rest[1+size:]; rest != "" && rest[0] != ':' && rest[0] != '}' {
			in.Raise(ValueError, "expected ':' after conversion specifier")
		}
	}
	rest = strings.TrimPrefix(rest, ":")
	for at, depth := 0, 1; at < len(rest); at++ {
		switch rest[at] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				field.Spec = rest[:at]
				return rest[at+1:]
			}
		}
	}
	in.Raise(ValueError, "unmatched '{' in format spec")
	return ""
}
