package stdlib

import (
	"encoding/hex"
	"strings"

	"antlion/internal/sim/python"
)

// A transform is a codec that is not a text encoding.
type transform struct {
	encode, decode func(in *python.Interp, v python.Value) python.Value
}

var transforms = map[string]transform{
	"rot13": {rot13, rot13},
	"hex": {
		func(in *python.Interp, v python.Value) python.Value {
			return in.NewBytes(hex.AppendEncode(nil, scannedData(in, v)))
		},
		func(in *python.Interp, v python.Value) python.Value { return decodeHex(in, asciiData(in, v)) },
	},
	"base64": {
		func(in *python.Interp, v python.Value) python.Value {
			return in.NewBytes(appendMIME(nil, scannedData(in, v)))
		},
		func(in *python.Interp, v python.Value) python.Value { return decodeBase64(in, asciiData(in, v), false) },
	},
	"zlib": {
		func(in *python.Interp, v python.Value) python.Value {
			return deflate(in, in.Data(v), -1, maxWindowBits)
		},
		func(in *python.Interp, v python.Value) python.Value { return inflate(in, in.Data(v), maxWindowBits) },
	},
	"bz2": {
		func(in *python.Interp, _ python.Value) python.Value { return in.Gap("bz2.compress()") },
		func(in *python.Interp, v python.Value) python.Value { return bunzip(in, in.Data(v)) },
	},
}

var codecSpellings = strings.NewReplacer("_codec", "", "-codec", "", "_", "", "-", "", " ", "", "zip", "zlib")

func fillCodecs(_ *python.Interp, m *python.Module) {
	m.Set("BOM_UTF8", &python.Bytes{Data: []byte("\xef\xbb\xbf")})
	m.Functions(python.Natives{"encode": codecsEncode, "decode": codecsDecode})
	m.Python = true
	m.Functions(python.Natives{
		"getencoder": codecGetter(codecsEncode), "getdecoder": codecGetter(codecsDecode),
		"open": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "filename", "mode?", "...")
			if args[1] == nil {
				args = args[:1]
			}
			return in.Call(in.Attr(in.Builtins, "open"), args...)
		},
	})
}

func codecGetter(convert python.Native) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		encoding := in.Bind(c, "encoding")[0]
		return &python.Builtin{Name: "convert", Module: "codecs", Fn: func(in *python.Interp, c python.Call) python.Value {
			input := in.Bind(c, "input", "errors?")[0]
			return in.NewTuple(convert(in, python.Call{Args: []python.Value{input, encoding}}), python.Int(in.Len(input)))
		}}
	}
}

// codecArguments returns the input, and either a transform or the arguments for a text encoding.
func codecArguments(in *python.Interp, c python.Call) (input python.Value, t transform, rest []python.Value) {
	args := in.Bind(c, "obj", "encoding?", "errors?")
	if args[1] == nil {
		return args[0], t, nil
	}
	if rest = args[1:]; args[2] == nil {
		rest = rest[:1]
	}
	return args[0], transforms[codecSpellings.Replace(strings.ToLower(scannedText(in, args[1])))], rest
}

func codecsEncode(in *python.Interp, c python.Call) python.Value {
	input, t, rest := codecArguments(in, c)
	if t.encode != nil {
		return t.encode(in, input)
	}
	return in.CallMethod(in.NewStr(in.Text(input)), "encode", rest...)
}

func codecsDecode(in *python.Interp, c python.Call) python.Value {
	input, t, rest := codecArguments(in, c)
	if t.decode != nil {
		return t.decode(in, input)
	}
	// The escape codecs also take a str.
	if s, ok := in.Known(input).(*python.Str); ok && len(rest) > 0 && strings.Contains(strings.ToLower(in.Text(rest[0])), "escape") {
		input = in.NewBytes([]byte(s.Text))
	}
	return in.CallMethod(in.NewBytes(in.Data(input)), "decode", rest...)
}

func rot13(in *python.Interp, v python.Value) python.Value {
	text := []byte(scannedText(in, v))
	for i, b := range text {
		if letter := b | 0x20; letter >= 'a' && letter <= 'm' {
			text[i] += 13
		} else if letter >= 'n' && letter <= 'z' {
			text[i] -= 13
		}
	}
	in.Decoded("rot13")
	return in.NewStr(string(text))
}
