//! What a program can rely on that a list of items does not show. It is never edited to make it compile.

use terrane::{
    AxisOrder, BlockId, BlockPos, CHUNK_SIDE, COORDINATE_LIMIT, ChunkPos, Column, ColumnBuilder, ColumnPos, Feature,
    RegionPos, Run, Site,
};

#[test]
fn open_structs_gain_no_field_and_closed_enums_no_variant() {
    assert_eq!(BlockPos { x: -1, y: 0, z: 512 }.column(), ColumnPos { x: -1, z: 512 });
    assert_eq!(ChunkPos { x: -1, z: 32 }.region(), RegionPos { x: -1, z: 1 });
    let _ = Run { block: BlockId::AIR, y: 0..1 };
    let (AxisOrder::Xyz | AxisOrder::Xzy | AxisOrder::Yxz | AxisOrder::Yzx | AxisOrder::Zxy | AxisOrder::Zyx) =
        AxisOrder::Xyz;
    #[cfg(feature = "picture")]
    let (terrane::picture::Along::X | terrane::picture::Along::Z) = terrane::picture::Along::X;
}

#[test]
fn traits_gain_no_required_method() {
    struct Least;
    impl ColumnBuilder for Least {
        fn build(&self, _: &mut Column<'_>) {}
    }
    impl Feature for Least {
        fn reach(&self) -> u32 {
            3
        }
        fn place(&self, _: &mut Site<'_>) {}
    }
    let _: &dyn ColumnBuilder = &Least;
    assert_eq!((&Least as &dyn Feature).sight(), 0);
}

#[test]
fn constants_keep_their_values() {
    assert_eq!((CHUNK_SIDE, COORDINATE_LIMIT), (16, 1_000_000_000));
    assert_eq!([BlockId::AIR, BlockId::STONE, BlockId::WATER].map(BlockId::index), [0, 1, 2]);
}
