package python

import (
	"cmp"
	"strings"
)

// maxDecoders bounds the length of the chain that an Origin remembers.
const maxDecoders = 200

// An Origin says how a string or bytes came to be. The zero value is a literal
// written whole, or something that the payload had no part in.
type Origin struct {
	// Built is set for anything computed, and for a literal in pieces or escapes.
	Built bool
	// Unknown is set if part of it stands for an opaque value.
	Unknown bool
	// Decoders are those it has been through, in order, separated by commas.
	Decoders string
	// Remote is the URL that it was fetched from.
	Remote string
}

func (o Origin) built() Origin {
	o.Built = true
	return o
}

func (o Origin) merge(other Origin) Origin {
	o.Built, o.Unknown = o.Built || other.Built, o.Unknown || other.Unknown
	if len(other.Decoders) > len(o.Decoders) {
		o.Decoders = other.Decoders
	}
	o.Remote = cmp.Or(o.Remote, other.Remote)
	return o
}

// OriginOf returns the origin of a string, bytes or opaque value.
func OriginOf(v Value) Origin {
	switch v := Unwrap(v).(type) {
	case *Str:
		return v.Origin
	case *Bytes:
		return v.Origin
	case *Opaque:
		return v.Origin
	}
	return Origin{}
}

// Taint adds o to the origin of whatever the running native function makes from now on.
func (in *Interp) Taint(o Origin) { in.taint = in.taint.merge(o) }

// Tainted returns the origin of all that the running native function has read.
func (in *Interp) Tainted() Origin { return in.taint }

// Decoded says that the running native function is the named decoder, such as
// "base64". Call it after reading the input and before making the result.
func (in *Interp) Decoded(decoder string) {
	switch chain := in.taint.Decoders; {
	case chain == "":
		in.taint.Decoders = decoder
	case len(chain) < maxDecoders && !strings.HasSuffix(chain, decoder):
		in.taint.Decoders += "," + decoder
	}
}
