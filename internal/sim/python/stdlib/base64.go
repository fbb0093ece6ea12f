package stdlib

import (
	"bytes"
	"encoding/ascii85"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

const (
	base85Alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	mimeLineBytes  = 57
)

func fillBase64(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"b64encode": b64encode, "standard_b64encode": b64encode,
		"urlsafe_b64encode": baseEncoder(base64.URLEncoding.AppendEncode),
		"b64decode":         b64decode, "standard_b64decode": b64decode, "decodebytes": b64decode,
		"urlsafe_b64decode": func(in *python.Interp, c python.Call) python.Value {
			return decodeBase64(in, swapDigits(asciiData(in, in.Bind(c, "s")[0]), "-_", "+/"), false)
		},
		"encodebytes": baseEncoder(appendMIME),
		"b32encode":   baseEncoder(base32.StdEncoding.AppendEncode), "b32decode": base32Decoder(base32.StdEncoding),
		"b32hexencode": baseEncoder(base32.HexEncoding.AppendEncode), "b32hexdecode": base32Decoder(base32.HexEncoding),
		"b16encode": baseEncoder(func(_, data []byte) []byte { return bytes.ToUpper(hex.AppendEncode(nil, data)) }),
		"b16decode": b16decode, "b85encode": b85encode, "b85decode": b85decode, "a85encode": a85encode,
		"a85decode": a85decode,
	})
}

func baseEncoder(encode func(to, data []byte) []byte) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		return in.NewBytes(encode(nil, scannedData(in, in.Bind(c, "s")[0])))
	}
}

func appendMIME(to, data []byte) []byte {
	for line := range slices.Chunk(data, mimeLineBytes) {
		to = append(base64.StdEncoding.AppendEncode(to, line), '\n')
	}
	return to
}

// swapDigits returns data with each byte of from replaced by that of to.
func swapDigits(data []byte, from, to string) []byte {
	swapped := slices.Clone(data)
	for i, b := range swapped {
		if at := strings.IndexByte(from, b); at >= 0 {
			swapped[i] = to[at]
		}
	}
	return swapped
}

func altChars(in *python.Interp, v python.Value) string {
	if !python.Given(v) {
		return "+/"
	}
	chars := asciiData(in, v)
	if len(chars) != 2 {
		in.Raise(python.AssertionError, "%s", in.Repr(v))
	}
	return string(chars)
}

func b64encode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "s", "altchars?")
	return in.NewBytes(swapDigits(base64.StdEncoding.AppendEncode(nil, scannedData(in, args[0])), "+/", altChars(in, args[1])))
}

func b64decode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "s", "altchars?", "validate?")
	return decodeBase64(in, swapDigits(asciiData(in, args[0]), altChars(in, args[1]), "+/"), in.Flag(args[2]))
}

func base32Decoder(encoding *base32.Encoding) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "s", "casefold?", "map01?")
		digits := asciiData(in, args[0])
		if python.Given(args[2]) {
			digits = swapDigits(digits, "01", "O"+string(asciiData(in, args[2]))+"I")
		}
		if in.Flag(args[1]) {
			digits = bytes.ToUpper(digits)
		}
		if len(digits)%8 != 0 {
			in.Raise(binasciiError, "Incorrect padding")
		}
		data, err := encoding.AppendDecode(nil, digits)
		if err != nil {
			in.Raise(binasciiError, "Non-base32 digit found")
		}
		return decodedBytes(in, "base32", data)
	}
}

func b16decode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "s", "casefold?")
	digits := asciiData(in, args[0])
	if in.Flag(args[1]) {
		digits = bytes.ToUpper(digits)
	}
	if len(bytes.Trim(digits, "0123456789ABCDEF")) > 0 {
		in.Raise(binasciiError, "Non-base16 digit found")
	}
	return decodeHex(in, digits)
}

func encodeASCII85(in *python.Interp, v, pad python.Value) []byte {
	data := scannedData(in, v)
	if in.Flag(pad) {
		data = slices.Concat(data, make([]byte, -len(data)&3))
	}
	encoded := make([]byte, ascii85.MaxEncodedLen(len(data)))
	return encoded[:ascii85.Encode(encoded, data)]
}

func decodeASCII85(in *python.Interp, digits []byte) python.Value {
	size := len(digits) + 3*bytes.Count(digits, []byte("z")) + 4
	in.Afford(size, 1)
	data := make([]byte, size)
	n, _, err := ascii85.Decode(data, digits, true)
	if err != nil {
		in.Raise(python.ValueError, "Non-Ascii85 digit found: %s", bytes.TrimLeftFunc(digits, func(r rune) bool { return r <= 'u' || r == 'z' }))
	}
	return decodedBytes(in, "base85", data[:n])
}

func a85encode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "b", "pad?", "adobe?", "foldspaces?", "wrapcol?")
	if in.Flag(args[3]) || in.Flag(args[4]) {
		return in.Gap("base64.a85encode(wrapcol, foldspaces)")
	}
	encoded := encodeASCII85(in, args[0], args[1])
	if in.Flag(args[2]) {
		encoded = slices.Concat([]byte("<~"), encoded, []byte("~>"))
	}
	return in.NewBytes(encoded)
}

func a85decode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "b", "adobe?", "foldspaces?", "ignorechars?")
	digits := asciiData(in, args[0])
	if in.Flag(args[1]) {
		digits = bytes.TrimSuffix(bytes.TrimPrefix(digits, []byte("<~")), []byte("~>"))
	}
	if in.Flag(args[2]) {
		in.Afford(len(digits), 5)
		digits = bytes.ReplaceAll(digits, []byte("y"), []byte("+<VdL"))
	}
	return decodeASCII85(in, digits)
}

// b85 is Ascii85 with other digits, and with no short form for zeros.
func b85encode(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "b", "pad?")
	digits := bytes.ReplaceAll(encodeASCII85(in, args[0], args[1]), []byte("z"), []byte("!!!!!"))
	for i, b := range digits {
		digits[i] = base85Alphabet[b-'!']
	}
	return in.NewBytes(digits)
}

func b85decode(in *python.Interp, c python.Call) python.Value {
	digits := slices.Clone(asciiData(in, in.Bind(c, "b")[0]))
	for i, b := range digits {
		value := strings.IndexByte(base85Alphabet, b)
		if value < 0 {
			in.Raise(python.ValueError, "bad base85 character at position %d", i)
		}
		digits[i] = '!' + byte(value)
	}
	return decodeASCII85(in, digits)
}
