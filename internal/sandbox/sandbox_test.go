package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
)

func TestOneVisitorHoldsOneWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, start := NewPool(2), time.Now()
		for range 100 {
			go pool.Do("flood", func() { time.Sleep(time.Second) })
		}
		synctest.Wait()
		if pool.Do("other", func() {}); time.Since(start) != 0 {
			t.Errorf("the other visitor waited %v", time.Since(start))
		}
		time.Sleep(101 * time.Second)
		synctest.Wait()
		if len(pool.turns) != 0 {
			t.Errorf("%d visitors are still remembered", len(pool.turns))
		}
	})
}

func TestThePoolIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, start := NewPool(2), time.Now()
		for i := range 2 {
			go pool.Do(fmt.Sprint(i), func() { time.Sleep(time.Second) })
		}
		synctest.Wait()
		if pool.Do("third", func() {}); time.Since(start) != time.Second {
			t.Errorf("a third evaluation started after %v", time.Since(start))
		}
	})
}

func TestDisksAreBoundedAndExpire(t *testing.T) {
	d, now, container := newDisks(), time.Now(), profile.New("litellm", []byte("secret"))
	write := func(visitor string, size int) {
		overlay := d.take(visitor, now)
		if err := container.Boot(overlay, now, strings.ToLower).WriteFile("/tmp/a", make([]byte, size)); err != nil {
			t.Fatal(err)
		}
		d.put(visitor, overlay, now)
	}
	for i := range 40 {
		write(fmt.Sprint(i), host.MaxOverlaySize/2)
	}
	if d.bytes > maxDiskBytes || d.take("0", now).Size() != 0 || d.take("39", now).Size() == 0 {
		t.Errorf("%d bytes are kept, or the wrong ones", d.bytes)
	}
	if d.take("38", now.Add(diskLifetime+time.Second)).Size() != 0 {
		t.Error("files outlived their day")
	}
}

func TestEachVersionOfAFileIsEvidence(t *testing.T) {
	var w writtenFiles
	for _, content := range []string{"", "first", "first and more", "", "second"} {
		w.add("/tmp/a", []byte(content))
	}
	if files := w.evidence(); len(files) != 2 || string(files[0].Data) != "first and more" || string(files[1].Data) != "second" {
		t.Errorf("kept %q", files)
	}
}
