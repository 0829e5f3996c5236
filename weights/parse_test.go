package weights

import (
	"bytes"
	"embed"
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/x448/float16"
	"pgregory.net/rapid"

	"github.com/layago/laya-go/kernels"
)

func safetensorsFile(header string, dataBytes int) []byte {
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	return append(file, make([]byte, dataBytes)...)
}

const twoHalves = `"a":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}`

var badSafetensors = map[string][]byte{
	"cut short: it has 3 bytes":  []byte("abc"),
	"git lfs pull":               []byte("version https://git-lfs.github.com/spec/v1\n"),
	"not a safetensors file":     []byte("<!DOCTYPE html>"),
	"its header claims 2 bytes":  safetensorsFile("{}", 0)[:9],
	"bad safetensors header":     safetensorsFile("{", 0),
	"duplicate":                  safetensorsFile("{"+twoHalves+","+twoHalves+"}", 4),
	`"a": the file is cut short`: safetensorsFile("{"+twoHalves+"}", 3),
	"last 1 bytes":               safetensorsFile("{"+twoHalves+"}", 5),
	`"b" overlaps tensor "a"`:    safetensorsFile("{"+twoHalves+`,"b":{"dtype":"F16","shape":[2],"data_offsets":[2,6]}}`, 6),
	`2 bytes before tensor "a"`:  safetensorsFile(`{"a":{"dtype":"F16","shape":[1],"data_offsets":[2,4]}}`, 4),
	`"a": type "I8"`:             safetensorsFile(`{"a":{"dtype":"I8","shape":[1],"data_offsets":[0,1]}}`, 1),
	`"a": offsets [0 4]`:         safetensorsFile(`{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}}`, 4),
	`"a": offsets [-4 0]`:        safetensorsFile(`{"a":{"dtype":"F32","shape":[1],"data_offsets":[-4,0]}}`, 4),
	`"a": shape [-1 -1]`:         safetensorsFile(`{"a":{"dtype":"F32","shape":[-1,-1],"data_offsets":[0,4]}}`, 4),
	`65536 65536] is impossible`: safetensorsFile(`{"a":{"dtype":"F32","shape":[65536,65536,65536,65536],"data_offsets":[0,0]}}`, 0),
	"17 dimensions":              safetensorsFile(`{"a":{"dtype":"F32","shape":[`+strings.Repeat("1,", 16)+`1],"data_offsets":[0,4]}}`, 4),
	"limit of 1024 bytes":        safetensorsFile(`{"`+strings.Repeat("a", 1025)+`":{}}`, 0),
	`tensor "huge"`:              safetensorsFile(`{"huge":{"dtype":"F32","shape":[1],"data_offsets":[18446744073709551612,0]}}`, 4),
}

func TestLyingSafetensorsAreRefused(t *testing.T) {
	for want, file := range badSafetensors {
		if _, err := parseSafetensors("the.file", file); err == nil || !strings.HasPrefix(err.Error(), "the.file: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}

func TestLayoutWritesWhatTheParserReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var tensors []Tensor
		for _, name := range rapid.SliceOfNDistinct(rapid.StringN(1, 5, -1), 0, 6, rapid.ID).Draw(t, "names") {
			format := kernels.Format(rapid.IntRange(0, 2).Draw(t, "format"))
			tensors = append(tensors, Tensor{Name: name, Format: format, Shape: rapid.SliceOfN(rapid.IntRange(0, 5), 0, 3).Draw(t, "shape")})
		}
		content := func(x Tensor) []byte { return bytes.Repeat([]byte(x.Name[:1]), x.Len()*x.Format.Size()) }
		layout, err := NewLayout(tensors)
		if err != nil {
			t.Fatal(err)
		}
		file := make([]byte, layout.Size())
		_ = layout.Write(file, func(x Tensor) error { copy(x.Data, content(x)); return nil })
		set, err := parseSafetensors("f", file)
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range tensors {
			if got, err := set.get(want.Name, want.Shape...); err != nil || got.Format != want.Format || !bytes.Equal(got.Data, content(want)) {
				t.Fatalf("got %v, %v; want %v", got, err, want)
			}
		}
	})
}

func TestNarrowRoundsOnceToNearestEven(t *testing.T) {
	for bits := uint64(0); bits < 1<<32; bits += 1 << 12 { // every tie, and every value that fits
		for _, x := range []float32{math.Float32frombits(uint32(bits)), math.Float32frombits(uint32(bits + 1))} {
			got, want := float16.Frombits(toF16(float64(x))), float16.Fromfloat32(x)
			if got != want && (!got.IsNaN() || !want.IsNaN()) {
				t.Fatalf("%g gives %#x, want %#x", x, got.Bits(), want.Bits())
			}
		}
	}
	if got := toF16(1 + 0x1p-11 + 0x1p-40); got != 0x3c01 {
		t.Errorf("a value just over a tie gives %#x", got)
	}
	for x, want := range map[float32]uint16{1 + 0x1p-8: 0x3f80, 1 + 0x3p-8: 0x3f82, -1 - 0x1p-8 - 0x1p-20: 0xbf81} {
		if got := toBF16(x); got != want {
			t.Errorf("%g gives %#x in BF16, want %#x", x, got, want)
		}
	}
}

//go:embed narrow.go
var embeddedSample embed.FS

func TestEmbeddedFilesAreUsedWhereTheyLie(t *testing.T) {
	first, err := folder{fsys: embeddedSample}.at("narrow.go").open()
	if err != nil {
		t.Fatal(err)
	}
	second, _ := folder{fsys: embeddedSample}.at("narrow.go").open()
	want, _ := embeddedSample.ReadFile("narrow.go")
	if !bytes.Equal(first.data, want) || &first.data[0] != &second.data[0] {
		t.Error("the file was copied or misread")
	}
	if hash := strings.Fields(first.origin.Stamp)[1]; len(hash) != 32 || strings.Trim(hash, "0") == "" {
		t.Errorf("the stamp %q has no hash", first.origin.Stamp)
	}
}
