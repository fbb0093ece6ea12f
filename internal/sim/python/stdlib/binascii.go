package stdlib

import (
	"encoding/base64"
	"encoding/hex"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"antlion/internal/sim/python"
)

const (
	base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	// bytewiseCost is how many times slower than a copy it is to look at each byte.
	bytewiseCost = 4
)

var binasciiError = python.NewType("binascii.Error", python.ValueError)

func fillBinascii(_ *python.Interp, m *python.Module) {
	m.Set("Error", binasciiError)
	m.Functions(python.Natives{
		"hexlify": hexlify, "b2a_hex": hexlify, "unhexlify": unhexlify, "a2b_hex": unhexlify, "crc32": checksumCRC32,
		"a2b_base64": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "strict_mode?")
			return decodeBase64(in, asciiData(in, args[0]), in.Flag(args[1]))
		},
		"b2a_base64": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "data", "newline?")
			encoded := base64.StdEncoding.AppendEncode(nil, scannedData(in, args[0]))
			if args[1] == nil || in.Truth(args[1]) {
				encoded = append(encoded, '\n')
			}
			return in.NewBytes(encoded)
		},
	})
}

// scannedData is in.Data, paid for a pass over each byte.
func scannedData(in *python.Interp, v python.Value) []byte {
	data := in.Data(v)
	in.Budget.Scan(bytewiseCost * len(data))
	return data
}

// scannedText is in.Text, paid for a pass over each byte.
func scannedText(in *python.Interp, v python.Value) string {
	text := in.Text(v)
	in.Budget.Scan(bytewiseCost * len(text))
	return text
}

// asciiData reads a decoder's input, which may also be a str.
func asciiData(in *python.Interp, v python.Value) []byte {
	switch in.Known(v).(type) {
	case *python.Bytes:
		return scannedData(in, v)
	case *python.Str:
	default:
		in.Raise(python.TypeError, "argument should be a bytes-like object or ASCII string, not '%s'", v.Type().Name)
	}
	text := scannedText(in, v)
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		in.Raise(python.ValueError, "string argument should contain only ASCII characters")
	}
	return []byte(text)
}

// decodedBytes is the result of the named decoder.
func decodedBytes(in *python.Interp, decoder string, data []byte) *python.Bytes {
	in.Decoded(decoder)
	return in.NewBytes(data)
}

func hexlify(in *python.Interp, c python.Call) python.Value {
	if len(c.Args)+len(c.Kwargs) > 1 {
		text := in.CallKw(in.Attr(c.Arg(0), "hex"), c.Args[1:], c.Kwargs)
		return in.NewBytes([]byte(in.Text(text)))
	}
	return in.NewBytes(hex.AppendEncode(nil, scannedData(in, in.Bind(c, "data")[0])))
}

func unhexlify(in *python.Interp, c python.Call) python.Value {
	return decodeHex(in, asciiData(in, in.Bind(c, "hexstr")[0]))
}

func decodeHex(in *python.Interp, digits []byte) python.Value {
	if len(digits)%2 != 0 {
		in.Raise(binasciiError, "Odd-length string")
	}
	data, err := hex.AppendDecode(nil, digits)
	if err != nil {
		in.Raise(binasciiError, "Non-hexadecimal digit found")
	}
	return decodedBytes(in, "hex", data)
}

func checksumCRC32(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "data", "value?")
	return python.Int(crc32.Update(uint32(in.IntOr(args[1], 0)), crc32.IEEETable, scannedData(in, args[0])))
}

// decodeBase64 skips what is not in the alphabet and stops at complete padding, unless strict.
func decodeBase64(in *python.Interp, data []byte, strict bool) python.Value {
	refuse := func(wrong bool, message string) {
		if strict && wrong {
			in.Raise(binasciiError, "%s", message)
		}
	}
	digits, pads := make([]byte, 0, len(data)), 0
	for i, b := range data {
		if b == '=' {
			refuse(i == 0, "Leading padding not allowed")
			refuse(len(digits)%4 == 0, "Excess padding not allowed")
			if pads++; len(digits)%4 >= 2 && len(digits)%4+pads >= 4 {
				refuse(i+1 < len(data), "Excess data after padding")
				break
			}
		} else if strings.IndexByte(base64Alphabet, b) < 0 {
			refuse(true, "Only base64 data is allowed")
		} else {
			refuse(pads > 0, "Discontinuous padding not allowed")
			digits, pads = append(digits, b), 0
		}
	}
	// Damaged padding still shows what was meant, so an exploring interpreter lets it pass.
	switch rest := len(digits) % 4; {
	case rest == 1 && in.Explore:
		digits = digits[:len(digits)-1]
	case rest == 1:
		in.Raise(binasciiError, "Invalid base64-encoded string: number of data characters (%d) cannot be 1 more than a multiple of 4", len(digits))
	case rest > 0 && rest+pads < 4 && !in.Explore:
		in.Raise(binasciiError, "Incorrect padding")
	}
	plain, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // checked above
	return decodedBytes(in, "base64", plain)
}
