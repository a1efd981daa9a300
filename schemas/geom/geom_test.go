package geom_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/hiroba/hiroba/schemas/geom"
)

func ExampleTransform_Compose() {
	table := geom.Transform{Pos: geom.Vec3{10, 0, 0}, Rot: geom.Yawed(math.Pi), Scale: geom.Vec3{2, 2, 2}}
	fmt.Println(table.Compose(geom.At(geom.Vec3{1, 1, 0})).Pos)
	// Output: [8 2 0]
}

func TestTrigonometryAgreesWithPackageMath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		angle := rapid.Float64Range(-100, 100).Draw(t, "angle")
		sin, cos := geom.SinCos(angle)
		if math.Abs(sin-math.Sin(angle)) > 1e-13 || math.Abs(cos-math.Cos(angle)) > 1e-13 {
			t.Fatalf("SinCos gives %v, %v", sin, cos)
		}
		if yaw := geom.Yawed(angle).Yaw(); math.Abs(math.Remainder(yaw-angle, geom.Turn)) > 1e-13 {
			t.Fatalf("the yaw comes back as %v", yaw)
		}
	})
}

func TestRelativeUndoesCompose(t *testing.T) {
	transforms := rapid.Custom(func(t *rapid.T) geom.Transform {
		n := rapid.SliceOfN(rapid.Float64Range(0.1, 10), 10, 10).Draw(t, "numbers")
		return geom.Transform{Pos: geom.Vec3(n), Scale: geom.Vec3(n[3:]), Rot: geom.Quat(n[6:]).Normalized()}
	})
	rapid.Check(t, func(t *rapid.T) {
		parent, child := transforms.Draw(t, "parent"), transforms.Draw(t, "child")
		back := parent.Relative(parent.Compose(child))
		if back.Pos.Distance(child.Pos)+back.Scale.Distance(child.Scale)+1-back.Rot.Inverse().Mul(child.Rot)[3] > 1e-9 {
			t.Fatalf("it comes back as %+v", back)
		}
	})
}
