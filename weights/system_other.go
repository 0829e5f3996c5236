//go:build !linux && !darwin

package weights

import "io/fs"

func changeMark(fs.FileInfo) string { return "" }
