package stdlib

const twisterWords = 624

// A twister is MT19937, seeded as CPython seeds it, so that a probe which calls
// random.seed gets the numbers that its sender expects.
type twister struct {
	state [twisterWords]uint32
	next  int
}

func newTwister(key []uint32) *twister {
	t := &twister{next: twisterWords}
	s := &t.state
	s[0] = 19650218
	for i := 1; i < twisterWords; i++ {
		s[i] = 1812433253*(s[i-1]^s[i-1]>>30) + uint32(i)
	}
	i := 1
	mix := func(factor, add uint32) {
		s[i] = s[i] ^ (s[i-1]^s[i-1]>>30)*factor + add
		if i++; i == twisterWords {
			s[0], i = s[twisterWords-1], 1
		}
	}
	for round := range max(twisterWords, len(key)) {
		j := round % len(key)
		mix(1664525, key[j]+uint32(j))
	}
	for range twisterWords - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
	return t
}

func (t *twister) word() uint32 {
	if s := &t.state; t.next == twisterWords {
		for i := range s {
			y := s[i]&(1<<31) | s[(i+1)%twisterWords]&(1<<31-1)
			s[i] = s[(i+397)%twisterWords] ^ y>>1 ^ y&1*0x9908b0df
		}
		t.next = 0
	}
	y := t.state[t.next]
	t.next++
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return y ^ y>>18
}

func (t *twister) float() float64 {
	high, low := t.word()>>5, t.word()>>6
	return (float64(high)*(1<<26) + float64(low)) / (1 << 53)
}

// bits returns up to 64 random bits.
func (t *twister) bits(n int) uint64 {
	if n <= 32 {
		return uint64(t.word() >> (32 - n))
	}
	return uint64(t.word()) | t.bits(n-32)<<32
}
