package state_test

import (
	"fmt"
	"testing"

	"antlion/internal/store/state"
	"antlion/internal/testkit/storetest"
)

func TestStateIsBoundedPerVisitor(t *testing.T) {
	ctx, s := t.Context(), storetest.New(t)
	items := s.State("agenta")
	put := func(key, visitor string) {
		if err := items.Put(ctx, "key", key, visitor, []byte(key)); err != nil {
			t.Fatal(err)
		}
	}
	put("quiet", "192.0.2.1")
	for i := range state.MaxStateItemsPerVisitor + 1 {
		put(fmt.Sprint("flood/", i), "192.0.2.2")
	}
	if list, err := items.List(ctx, "key", "flood/"); err != nil || len(list) != state.MaxStateItemsPerVisitor ||
		string(list[0]) != "flood/1" {
		t.Errorf("kept %d items, %v", len(list), err)
	}
	if value, _ := items.Get(ctx, "key", "quiet"); string(value) != "quiet" {
		t.Error("a flood pushed out another visitor's item")
	}
	if value, _ := s.State("litellm").Get(ctx, "key", "quiet"); value != nil {
		t.Error("another persona can read the item")
	}
	if err := items.Delete(ctx, "key", "quiet"); err != nil {
		t.Fatal(err)
	}
	if value, err := items.Get(ctx, "key", "quiet"); value != nil || err != nil {
		t.Errorf("after Delete: %q, %v", value, err)
	}
}
