package stdlib

import (
	"bytes"
	"crypto/hmac"
	"crypto/md5"  //nolint:gosec // the payload chooses the algorithm
	"crypto/sha1" //nolint:gosec // likewise
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"maps"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

var hashAlgorithms = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
	"sha3_224": func() hash.Hash { return sha3.New224() }, "sha3_256": func() hash.Hash { return sha3.New256() },
	"sha3_384": func() hash.Hash { return sha3.New384() }, "sha3_512": func() hash.Hash { return sha3.New512() },
}

// hashSteps and hashSize are the price of starting or finishing a hash.
const hashSteps, hashSize = 20, 1024

// A hasher is a hash or an HMAC.
type hasher struct {
	hash.Hash
	name   string
	origin python.Origin
}

func (*hasher) Type() *python.Type { return hashType }

func fillHashlib(_ *python.Interp, m *python.Module) {
	for _, name := range slices.Sorted(maps.Keys(hashAlgorithms)) {
		m.Functions(python.Natives{name: func(in *python.Interp, c python.Call) python.Value {
			return newHasher(in, name, hashAlgorithms[name](), in.Bind(c, "string?", "usedforsecurity?")[0])
		}})
	}
	m.Python = true
	m.Functions(python.Natives{"new": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "name", "data?", "usedforsecurity?")
		name := hashName(in, args[0])
		return newHasher(in, name, hashAlgorithms[name](), args[1])
	}})
}

func fillHMAC(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"new": func(in *python.Interp, c python.Call) python.Value {
			return newHMAC(in, in.Bind(c, "key", "msg?", "digestmod?"))
		},
		"digest": func(in *python.Interp, c python.Call) python.Value {
			return in.NewBytes(newHMAC(in, in.Bind(c, "key", "msg", "digest")).digest(in))
		},
		"compare_digest": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "a", "b")
			return python.Bool(bytes.Equal(asciiData(in, args[0]), asciiData(in, args[1])))
		},
	})
}

var hashType = partialType("_hashlib.HASH").Methods(python.Natives{
	"update": func(in *python.Interp, c python.Call) python.Value {
		c.Self.(*hasher).update(in, in.Bind(c, "data")[0])
		return nil
	},
	"digest": func(in *python.Interp, c python.Call) python.Value { return in.NewBytes(c.Self.(*hasher).digest(in)) },
	"hexdigest": func(in *python.Interp, c python.Call) python.Value {
		return in.NewStr(hex.EncodeToString(c.Self.(*hasher).digest(in)))
	},
	"copy": hashCopy,
}).Getters(python.Getters{
	"name":        func(_ *python.Interp, self python.Value) python.Value { return python.Const(self.(*hasher).name) },
	"digest_size": func(_ *python.Interp, self python.Value) python.Value { return python.Int(self.(*hasher).Size()) },
	"block_size": func(_ *python.Interp, self python.Value) python.Value {
		return python.Int(self.(*hasher).BlockSize())
	},
})

func hashName(in *python.Interp, v python.Value) string {
	if constructor, ok := v.(*python.Builtin); ok {
		v = python.Const(constructor.Name)
	}
	name := strings.ToLower(scannedText(in, v))
	if hashAlgorithms[name] == nil {
		if strings.HasPrefix(name, "blake2") || strings.HasPrefix(name, "sha") {
			in.Known(in.Gap("hashlib." + name))
		}
		in.Raise(python.ValueError, "unsupported hash type %s", name)
	}
	return name
}

func newHasher(in *python.Interp, name string, state hash.Hash, data python.Value) *hasher {
	in.Budget.Step(hashSteps)
	in.Budget.Alloc(hashSize)
	h := &hasher{Hash: state, name: name}
	if python.Given(data) {
		h.update(in, data)
	}
	return h
}

func newHMAC(in *python.Interp, args []python.Value) *hasher {
	if args[2] == nil {
		in.Raise(python.TypeError, "Missing required argument 'digestmod'.")
	}
	name := hashName(in, args[2])
	return newHasher(in, "hmac-"+name, hmac.New(hashAlgorithms[name], scannedData(in, args[0])), args[1])
}

func (h *hasher) update(in *python.Interp, v python.Value) {
	if python.OriginOf(v).Unknown {
		h.origin.Unknown = true
	}
	if _, text := in.Known(v).(*python.Str); text {
		in.Raise(python.TypeError, "Strings must be encoded before hashing")
	}
	_, _ = h.Write(scannedData(in, v)) // a hash takes any write
}

func (h *hasher) digest(in *python.Interp) []byte {
	in.Budget.Step(hashSteps)
	in.Taint(h.origin)
	return h.Sum(nil)
}

func hashCopy(in *python.Interp, c python.Call) python.Value {
	h := c.Self.(*hasher)
	if cloner, ok := h.Hash.(hash.Cloner); ok {
		if state, err := cloner.Clone(); err == nil {
			clone := newHasher(in, h.name, state, nil)
			clone.origin = h.origin
			return clone
		}
	}
	return in.Gap(h.name + ".copy()")
}
