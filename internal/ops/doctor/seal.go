package doctor

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"
	"sync"
	"time"
)

// A probe's last header field is its seal: an id, of the time and a nonce, and
// a MAC over the id and every other byte of the request.
const (
	sealField  = "X-Request-Id: "
	timeDigits = 16
	idSize     = timeDigits + 2*nonceSize
	nonceSize  = 16
	endOfHead  = "\r\n\r\n"
	sealSize   = len(sealField) + idSize + 2*sha256.Size + len(endOfHead)

	// sealLife is how far a seal's time may be from the sensor's.
	sealLife = 30 * time.Second
	// maxProbeSize keeps a visitor from having large requests hashed.
	maxProbeSize = 2 << 10
)

// A sealKey belongs to one run, since a restart forgets which seals are used.
type sealKey []byte

func newSealKey(secret []byte, run string) sealKey {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("doctor's probe\x00" + run))
	return mac.Sum(nil)
}

func (k sealKey) line(id, persona string, fields, body []byte) []byte {
	mac := hmac.New(sha256.New, k)
	fmt.Fprintf(mac, "%q%q%q%q", id, persona, fields, body)
	return fmt.Appendf(nil, "%s%s%x%s", sealField, id, mac.Sum(nil), endOfHead)
}

// seal completes a head, given without its blank line.
func (k sealKey) seal(persona string, fields, body []byte, now time.Time) (id string, head []byte) {
	var nonce [nonceSize]byte
	rand.Read(nonce[:])
	id = fmt.Sprintf("%0*x%x", timeDigits, now.UnixMicro(), nonce)
	return id, append(bytes.Clone(fields), k.line(id, persona, fields, body)...)
}

// A Gate tells the doctor's probes from visitors' requests.
type Gate struct {
	key  sealKey
	mu   sync.Mutex
	used map[string]time.Time
	// forgotten is the latest time of a seal dropped from used, in case the clock steps back.
	forgotten time.Time
}

// NewGate takes the install's secret and the note's Run.
func NewGate(secret []byte, run string) *Gate {
	return &Gate{key: newSealKey(secret, run), used: map[string]time.Time{}}
}

// Admit returns a probe's id, once. Anything forged, altered, late or repeated is a visitor's request.
func (g *Gate) Admit(persona string, head, body []byte) (id string, ok bool) {
	at := len(head) - sealSize
	if at < 0 || len(head)+len(body) > maxProbeSize || !bytes.HasPrefix(head[at:], []byte(sealField)) {
		return "", false
	}
	id = string(head[at+len(sealField):][:idSize])
	if !hmac.Equal(head[at:], g.key.line(id, persona, head[:at], body)) {
		return "", false
	}
	micros, err := strconv.ParseInt(id[:timeDigits], 16, 64)
	return id, err == nil && g.use(id, time.UnixMicro(micros))
}

func (g *Gate) use(id string, made time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	if _, used := g.used[id]; used || now.Sub(made).Abs() > sealLife || !made.After(g.forgotten) {
		return false
	}
	maps.DeleteFunc(g.used, func(_ string, t time.Time) bool {
		expired := now.Sub(t) > sealLife
		if expired && t.After(g.forgotten) {
			g.forgotten = t
		}
		return expired
	})
	g.used[id] = made
	return true
}
