package weights

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"testing"
	"testing/fstest"
)

const loraHeader = `{"__metadata__":{"format":"pt"},"base_model.model.w.lora_A.weight":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},` +
	`"base_model.model.w.lora_B.weight":{"dtype":"BF16","shape":[2,1],"data_offsets":[8,12]},"e":{"dtype":"F16","shape":[0,9],"data_offsets":[12,12]}}`

const baseHeader = `{"w.weight":{"dtype":"BF16","shape":[2,2],"data_offsets":[0,8]},"s":{"dtype":"F32","shape":[],"data_offsets":[8,12]}}`

// FuzzSafetensors also writes the header's length, and tries each short length of data, so that mutated headers are read through.
func FuzzSafetensors(f *testing.F) {
	base, baseErr := parseSafetensors("base", safetensorsFile(baseHeader, 12))
	adapter, adapterErr := parseSafetensors("adapter", safetensorsFile(loraHeader, 12))
	if baseErr != nil || adapterErr != nil {
		f.Fatal(baseErr, adapterErr)
	}
	f.Add([]byte(loraHeader), []byte("\x00\x00\x80\x3f\x00\x00\x80\x7f\x80\x3f\xc0\x7f"))
	f.Add([]byte(baseHeader), []byte("\x80\x3f\x00\x40\x7f\x7f\x00\x00abcd"))
	for _, file := range badSafetensors {
		header, body, err := splitHeader(file)
		if err != nil {
			body = file
		}
		f.Add(header, body)
	}
	f.Fuzz(func(t *testing.T, header, body []byte) {
		for _, file := range [][]byte{body, append(safetensorsFile(string(header), 0), body...), safetensorsFile(string(header), impliedSize(header))} {
			if set, err := parseSafetensors("f", file); err == nil {
				checkAgainstPlainReading(t, file, set)
				checkMerge(t, base, set)
				checkMerge(t, set, adapter)
			}
		}
	})
}

// plainHeader reads a header with no checks, and with another JSON library.
func plainHeader(header []byte) (entries map[string]headerEntry) {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(header, &raw)
	delete(raw, "__metadata__")
	entries = map[string]headerEntry{}
	for name, text := range raw {
		var fields map[string]json.RawMessage // a struct would match keys of any case
		var e headerEntry
		_ = json.Unmarshal(text, &fields)
		_, _, _ = json.Unmarshal(fields["dtype"], &e.Type), json.Unmarshal(fields["shape"], &e.Shape), json.Unmarshal(fields["data_offsets"], &e.Offsets)
		entries[name] = e
	}
	return entries
}

func impliedSize(header []byte) (size int) {
	for _, e := range plainHeader(header) {
		size = max(size, int(min(e.Offsets[1], 4096)))
	}
	return size
}

func checkAgainstPlainReading(t *testing.T, file []byte, set tensorSet) {
	total := 8 + int(binary.LittleEndian.Uint64(file))
	entries, body := plainHeader(file[8:total]), file[total:]
	for name, e := range entries {
		got, err := set.get(name, e.Shape...)
		if err != nil || got.Format.String() != e.Type || !bytes.Equal(got.Data, body[e.Offsets[0]:e.Offsets[1]]) {
			t.Fatalf("got %v, %v for %v", got, err, e)
		}
		total += got.Len() * got.Format.Size()
	}
	if total != len(file) || len(entries) != len(set.tensors) {
		t.Errorf("%d tensors of %d, and the header and the shapes make %d bytes of %d", len(set.tensors), len(entries), total, len(file))
	}
}

// checkMerge holds a merge that is not refused to giving a file that can be read, with the planned tensors.
func checkMerge(t *testing.T, base, adapter tensorSet) {
	plan, err := planMerge(base, adapter, adapterConfig{rank: 1, scale: 2}, false)
	if err != nil {
		return
	}
	layout, err := NewLayout(slices.Collect(maps.Values(plan.result.tensors)))
	if err != nil {
		t.Fatal(err)
	}
	file := make([]byte, layout.Size())
	if layout.Write(file, plan.fill) != nil {
		return
	}
	if merged, err := parseSafetensors("merged", file); err != nil || !slices.Equal(merged.names(), plan.result.names()) {
		t.Fatalf("the merged file has %q, %v; want %q", merged.names(), err, plan.result.names())
	}
}

// FuzzCacheEntry seals its label with the right checksums, as an exported folder's author can, and then damages the file.
func FuzzCacheEntry(f *testing.F) {
	const sum = "SUM"
	key := Key{Kind: "packed", Model: "m"}
	f.Add([]byte("data"), []byte(`{"Key":{"Kind":"packed","Model":"m","Variant":""},"Checksum":"SUM","Model":"/a","Origins":[{"Path":"/a/b","Stamp":"1"}]}`), uint(0), byte(1))
	f.Add([]byte{}, []byte(`{"Key":{"Kind":"packed","Model":"m"},"Checksum":"SUM"}`), uint(20), byte(0))
	f.Add([]byte("\xff\xff\xff\xffcrc!"+entryMagic), []byte("null"), uint(200), byte(7))
	f.Fuzz(func(t *testing.T, data, text []byte, at uint, change byte) {
		opens := func(file []byte) bool {
			e := openEntry(folder{fsys: fstest.MapFS{"e": {Data: file}}}.at("e"), key)
			defer e.Close()
			if e != nil && (!bytes.Equal(e.Data, data) || len(data) > 0 && !isPageAligned(e.Data)) {
				t.Fatalf("read %q, want %q on a page of its own", e.Data, data)
			}
			return e != nil
		}
		_, _, _ = splitEntry(data) // any bytes at all
		sealed := slices.Concat(data, seal(bytes.ReplaceAll(text, []byte(sum), []byte(checksum(data)))))
		if _, l, err := splitEntry(sealed); opens(sealed) != (err == nil && l.Key == key && l.Checksum == checksum(data)) {
			t.Errorf("the label %+v, %v was not heeded", l, err)
		}
		trailer, err := label{Key: key, Model: string(text)}.trailer(data)
		if err != nil {
			t.Fatal(err)
		}
		file := slices.Concat(data, trailer)
		at %= uint(len(file))
		if _, _, err := splitEntry(data); err != nil && opens(file[:at]) {
			t.Errorf("accepted %d of %d bytes", at, len(file))
		}
		if file[at] ^= change; opens(file) != (change == 0) {
			t.Errorf("change %#x at %d: accepted = %v", change, at, change != 0)
		}
	})
}

func FuzzConfig(f *testing.F) {
	f.Add(`{"layer_types":["full_attention"],"num_hidden_layers":1,"rope_parameters":{"full_attention":{"rope_theta":5}}}`, `{"head_layers":0}`)
	f.Add(`{"hidden_size":64,"num_attention_heads":1,"norm_eps":NaN}`, `{"head_layers":2,"act_costs":[1],"option_layout":"parallel"}`)
	f.Add(`{}`, `{"r":4,"lora_alpha":1e400,"base_model_name_or_path":"a/b"}`)
	f.Fuzz(func(t *testing.T, encoderText, agentText string) {
		encoder, encoderErr := parseSettings("e", []byte(encoderText))
		agent, agentErr := parseSettings("a", []byte(agentText))
		if encoderErr != nil || agentErr != nil {
			return
		}
		if a, err := parseAdapterConfig(&settings{root: agent.root}); err == nil && (a.rank < 1 || !(a.scale < math.Inf(1))) {
			t.Errorf("accepted %+v", a)
		}
		c, err := parseConfig(encoder, agent)
		if err == nil && (c.Hidden != 64*c.Heads || len(c.Global) != c.Layers || c.Window < 1 || c.Actions < 1 || !(c.NormEpsilon > 0 && c.LocalRoPEBase > 0)) {
			t.Errorf("accepted %+v", c)
		}
	})
}
