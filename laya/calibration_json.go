package laya

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/layago/laya-go/internal/pyjson"
	"github.com/layago/laya-go/internal/textfile"
)

const (
	pythonFormat = 2         // of the keys that Python reads
	addedFormat  = 1         // of those under addedKey
	addedKey     = "laya_go" // Python ignores it

	maxCalibrationBytes = 4 << 20
)

// ReadCalibration reads a file that `laya calibrate` or Python's Agent.save_calibration wrote.
func ReadCalibration(path string) (*Calibration, error) {
	data, err := textfile.ReadFile(path, maxCalibrationBytes)
	if err != nil {
		return nil, err
	}
	c := &Calibration{}
	if err := c.UnmarshalJSON(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// UnmarshalJSON reads the text of a calibration file. A temperature out of range is clamped, and the model warns of it.
func (c *Calibration) UnmarshalJSON(data []byte) error {
	v, err := pyjson.Parse(data)
	if err != nil {
		return err
	}
	read, err := readCalibration(v)
	if err == nil {
		*c = *read
	}
	return err
}

func readCalibration(v pyjson.Value) (_ *Calibration, err error) {
	added := v.Get(addedKey)
	if err := cmp.Or(
		checkSection(v, "a calibration", pythonFormat, "temperature", "temperature_by_options", "binning_map", addedKey),
		checkSection(added, addedKey, addedFormat, "weights_digest", "lang_temperatures", "min_confidence"),
	); err != nil {
		return nil, err
	}
	if !v.Get("temperature").Exists() {
		return nil, errors.New(`it has no "temperature", so it is not a calibration`)
	}
	c, r := &Calibration{config: v.Get("config")}, temperatureReader{owner: "the calibration's"}
	c.Model, _ = v.Get("model_id_or_path").AsString()
	if c.Temperatures, err = r.read(v, c.ByType); err != nil {
		return nil, err
	}
	if c.Binning, err = readMap(v, "binning_map", readBins); err != nil {
		return nil, err
	}
	c.ByLanguage, err = readMap(added, "lang_temperatures", func(lang string, entry pyjson.Value) (Temperatures, error) {
		if lang == "" || lang != LanguageKey(lang) {
			return Temperatures{}, errors.New(`a language must be a lower-case code with no region, such as "pt"`)
		}
		return r.read(entry, c.ByType)
	})
	if err != nil {
		return nil, err
	}
	if c.MinConfidence, err = readThresholds(added.Get("min_confidence")); err != nil {
		return nil, err
	}
	c.warnings = r.warnings
	return c, cmp.Or(c.MinConfidence.validate(), readKey(added, "weights_digest", &c.Digest, pyjson.Value.AsString, "a string"))
}

// checkSection refuses an object of a later format, or with a key that is nearly one of its own.
func checkSection(v pyjson.Value, name string, format int, keys ...string) error {
	if v.Exists() && v.Kind() != pyjson.Object {
		return fmt.Errorf("%s must be an object, not %v", name, v.Kind())
	}
	if given := v.Get("version"); !given.IsNone() {
		if version, _ := given.AsFloat(); version < 1 || version > float64(format) {
			return fmt.Errorf("%s of version %.20s cannot be read; this program reads up to version %d", name, given.Dumps(), format)
		}
	}
	if key, meant, found := v.Misspelling(keys...); found {
		return fmt.Errorf("write %q for %q", meant, key)
	}
	return nil
}

// readMap reads an optional object of objects.
func readMap[T any](parent pyjson.Value, name string, read func(key string, entry pyjson.Value) (T, error)) (_ map[string]T, err error) {
	v, entries := parent.Get(name), map[string]T{}
	if !v.IsNone() && v.Kind() != pyjson.Object {
		return nil, fmt.Errorf("%s must be an object, not %v", name, v.Kind())
	}
	for key, entry := range v.Members() {
		if entry.Kind() != pyjson.Object {
			return nil, fmt.Errorf("%s, %.40q: must be an object, not %v", name, key, entry.Kind())
		}
		if entries[key], err = read(key, entry); err != nil {
			return nil, fmt.Errorf("%s, %.40q: %w", name, key, err)
		}
	}
	return entries, nil
}

func readBins(bucket string, entry pyjson.Value) (Bins, error) {
	if !bucketPattern.MatchString(bucket) {
		return nil, errors.New(`is not a bucket, such as "choice:3-5"`)
	}
	values := entry.Get("values")
	if n, isCount := asCount(entry.Get("bins")); !isCount || values.Kind() != pyjson.Array || values.Len() != n {
		return nil, errors.New(`needs a count of "bins", and an array of as many "values"`)
	}
	var bins Bins
	for _, v := range values.Items() {
		value, isNumber := v.AsFloat()
		if inRange := value >= 0 && value <= 1; !isNumber || !inRange {
			return nil, fmt.Errorf("the value %.20s is not a number from 0 to 1", v.Dumps())
		}
		bins = append(bins, value)
	}
	return bins, nil
}

// MarshalJSON writes the text of a calibration file.
func (c *Calibration) MarshalJSON() ([]byte, error) { return c.value().MarshalJSON() }

func (c *Calibration) value() pyjson.Value {
	var o, added object
	o.set("version", pyjson.NewInt(pythonFormat))
	c.write(&o)
	o.textOrNull("model_id_or_path", c.Model)
	o.set("subfolder", pyjson.NewNull())
	o.set("config", c.config)
	o.set("binning_map", objectOf(c.Binning, func(bins Bins) pyjson.Value {
		return pyjson.NewObject(pyjson.Pair("bins", pyjson.NewInt(len(bins))), pyjson.Pair("values", arrayOf(bins, pyjson.NewFloat)))
	}))
	added.set("version", pyjson.NewInt(addedFormat))
	added.textOrNull("weights_digest", c.Digest)
	added.set("lang_temperatures", objectOf(c.ByLanguage, func(t Temperatures) pyjson.Value {
		var entry object
		t.write(&entry)
		return entry.value()
	}))
	added.set("min_confidence", c.MinConfidence.value())
	o.set(addedKey, added.value())
	return o.value()
}
