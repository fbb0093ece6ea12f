package stdlib

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/big"
	"math/bits"
	"slices"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

// A generator is a random.Random. The module's functions are the methods of one.
type generator struct {
	stream  uint64   // tells it from the interpreter's others
	twister *twister // made at the first use
}

func (*generator) Type() *python.Type { return randomType }

func (g *generator) source(in *python.Interp) *twister {
	if g.twister == nil {
		g.reseed(in, new(big.Int).SetUint64(in.Seed.Read()+g.stream))
	}
	return g.twister
}

func (g *generator) reseed(in *python.Interp, seed *big.Int) {
	in.Budget.Alloc(4*twisterWords + seed.BitLen()/8)
	in.Budget.Step(twisterWords / 4)
	words := slices.Chunk(seed.FillBytes(make([]byte, max(1, (seed.BitLen()+31)/32)*4)), 4)
	key := lists.MapSeq(words, binary.BigEndian.Uint32)
	slices.Reverse(key)
	g.twister = newTwister(key)
}

func (g *generator) below(in *python.Interp, n int) int {
	if n <= 0 {
		in.Raise(python.ValueError, "empty range for randrange()")
	}
	for {
		in.Budget.Step(1)
		if r := g.source(in).bits(bits.Len(uint(n))); r < uint64(n) {
			return int(r)
		}
	}
}

func (g *generator) bytes(in *python.Interp, n int) []byte {
	in.Afford(n, 4)
	in.Budget.Step(n / 4)
	data := make([]byte, 0, n+4)
	for len(data) < n {
		data = binary.LittleEndian.AppendUint32(data, uint32(g.source(in).bits(8*min(4, n-len(data)))))
	}
	return data[:n]
}

// A draw is a method of a generator, with its parameters.
type draw struct {
	params []string
	fn     func(in *python.Interp, g *generator, args []python.Value) python.Value
}

var draws = map[string]draw{
	"seed": {[]string{"a?", "..."}, seedGenerator},
	"random": {nil, func(in *python.Interp, g *generator, _ []python.Value) python.Value {
		return python.Float(g.source(in).float())
	}},
	"uniform": {[]string{"a", "b"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		low := in.Float(args[0])
		return python.Float(low + float64((in.Float(args[1])-low)*g.source(in).float()))
	}},
	"randint": {[]string{"a", "b"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		low := in.Int(args[0])
		return python.Int(low + g.below(in, in.Int(args[1])-low+1))
	}},
	"randrange": {[]string{"start", "stop?", "step?"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		choices := in.Call(in.Attr(in.Builtins, "range"), slices.DeleteFunc(slices.Clone(args), func(v python.Value) bool { return !python.Given(v) })...)
		return in.Item(choices, python.Int(g.below(in, in.Len(choices))))
	}},
	"choice": {[]string{"seq"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		if in.Len(args[0]) == 0 {
			in.Raise(python.IndexError, "Cannot choose from an empty sequence")
		}
		return in.Item(args[0], python.Int(g.below(in, in.Len(args[0]))))
	}},
	"choices": {[]string{"population", "weights?", "k?"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		if python.Given(args[1]) {
			return in.Gap("random.choices(weights)")
		}
		var picked []python.Value
		for range in.IntOr(args[2], 1) {
			picked = append(picked, in.Item(args[0], python.Int(g.source(in).float()*float64(in.Len(args[0])))))
		}
		return in.NewList(picked...)
	}},
	"shuffle": {[]string{"x"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		for i := python.Int(in.Len(args[0]) - 1); i > 0; i-- {
			j := python.Int(g.below(in, int(i)+1))
			a, b := in.Item(args[0], i), in.Item(args[0], j)
			in.SetItem(args[0], i, b)
			in.SetItem(args[0], j, a)
		}
		return nil
	}},
	"sample": {[]string{"population", "k"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		pool, k := in.Collect(in.Known(args[0])), in.Int(args[1])
		if k < 0 || k > len(pool) {
			in.Raise(python.ValueError, "Sample larger than population or is negative")
		}
		picked := make([]python.Value, k)
		for i := range picked {
			j := g.below(in, len(pool)-i)
			picked[i], pool[j] = pool[j], pool[len(pool)-i-1]
		}
		return in.NewList(picked...)
	}},
	"getrandbits": {[]string{"k"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		n := new(big.Int)
		for shift, k := 0, in.Int(args[0]); shift < k; shift += 32 {
			in.Budget.Step(1 + shift/256)
			n.Or(n, new(big.Int).Lsh(big.NewInt(int64(g.source(in).bits(min(32, k-shift)))), uint(shift)))
		}
		return in.NewInt(n)
	}},
	"randbytes": {[]string{"n"}, func(in *python.Interp, g *generator, args []python.Value) python.Value {
		return in.NewBytes(g.bytes(in, in.Int(args[0])))
	}},
}

func seedGenerator(in *python.Interp, g *generator, args []python.Value) python.Value {
	if !python.Given(args[0]) {
		return nil
	}
	switch seed := in.Known(args[0]).(type) {
	case *python.Str:
		in.Budget.Step(len(seed.Text))
		digest := sha512.Sum512([]byte(seed.Text))
		g.reseed(in, new(big.Int).SetBytes(append([]byte(seed.Text), digest[:]...)))
	case python.Int, python.BigInt:
		g.reseed(in, python.AsBig(seed))
	default:
		g.reseed(in, big.NewInt(in.Hash(seed)))
	}
	return nil
}

func fillRandom(in *python.Interp, m *python.Module) {
	m.Functions(drawsOf(&generator{}))
	m.Set("Random", randomType)
	m.Set("SystemRandom", randomType)
}

func drawMethods() python.Natives {
	methods := python.Natives{}
	for name, d := range draws {
		methods[name] = func(in *python.Interp, c python.Call) python.Value {
			return d.fn(in, c.Self.(*generator), in.Bind(c, d.params...))
		}
	}
	return methods
}

var randomType = partialType("random.Random").
	Methods(drawMethods()).Constructor(func(in *python.Interp, c python.Call) python.Value {
	in.Budget.Alloc(python.ObjectSize)
	g := &generator{stream: 1}
	seedGenerator(in, g, in.Bind(c, "x?"))
	return g
})

var uuidType = partialType("uuid.UUID").
	Methods(python.Natives{"__str__": func(in *python.Interp, c python.Call) python.Value {
		digits := fmt.Sprintf("%032s", in.Text(in.Attr(c.Self, "hex")))
		return in.NewStr(digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:])
	}})

func drawsOf(g *generator) python.Natives {
	functions := python.Natives{}
	for name, d := range draws {
		functions[name] = func(in *python.Interp, c python.Call) python.Value {
			// When exploring, an unseeded result is unknown: one random outcome must not be reported as a fact.
			if in.Explore && g.twister == nil && name != "seed" && name != "choice" && name != "shuffle" {
				return in.NewOpaque("random." + name + "()")
			}
			return d.fn(in, g, in.Bind(c, d.params...))
		}
	}
	return functions
}

// unguessable returns n random bytes. When exploring, the running function's result is unknown instead.
func unguessable(in *python.Interp, g *generator, name string, n int) []byte {
	if in.Explore {
		in.Known(in.NewOpaque(name + "()"))
	}
	return g.bytes(in, n)
}

func fillSecrets(in *python.Interp, m *python.Module) {
	g := &generator{stream: 2}
	token := func(encode func([]byte) string) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			data := unguessable(in, g, "secrets."+c.Name, in.IntOr(in.Bind(c, "nbytes?")[0], 32))
			if encode == nil {
				return in.NewBytes(data)
			}
			return in.NewStr(encode(data))
		}
	}
	all := drawsOf(g)
	m.Functions(python.Natives{
		"token_bytes": token(nil), "token_hex": token(hex.EncodeToString), "token_urlsafe": token(base64.RawURLEncoding.EncodeToString),
		"choice": all["choice"], "randbelow": all["randrange"], "randbits": all["getrandbits"],
	})
}

func fillUUID(in *python.Interp, m *python.Module) {
	g := &generator{stream: 3}
	m.Functions(python.Natives{"uuid4": func(in *python.Interp, _ python.Call) python.Value {
		id := unguessable(in, g, "uuid.uuid4", 16)
		id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
		return in.NewObject(uuidType, "hex", in.NewStr(hex.EncodeToString(id)))
	}})
}
