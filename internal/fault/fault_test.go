package fault

import (
	"errors"
	"io"
	"testing"
)

// Real faults are tested where files are mapped: in weights, engine and laya.
func TestOnlyFaultsAreCaught(t *testing.T) {
	if err := Catch(func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("an error came back as %v", err)
	}
	if err := Catch(func() error { panic(ErrCutShort) }); !errors.Is(err, ErrCutShort) {
		t.Errorf("a fault that was passed on came back as %v", err)
	}
	defer func() {
		if recover() == nil {
			t.Error("a nil pointer was taken for a file that was cut short")
		}
	}()
	var nothing *error
	_ = Catch(func() error { return *nothing })
}
