//! What an edge list must satisfy.

use nmr_kernels::{EdgeList, Edges};

fn pair() -> EdgeList {
    EdgeList {
        offsets: vec![0, 1, 2],
        senders: vec![1, 0],
        vectors: vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]],
        weights: vec![1.0, 1.0],
        kinds: vec![0, 0],
        kind_descriptors: vec![vec![1.0, 0.0]],
    }
}

#[test]
fn a_sound_list_is_accepted() {
    assert_eq!(Edges::new(pair()).unwrap().atoms(), 2);
}

#[test]
fn each_fault_is_named() {
    let faults = [
        (EdgeList { offsets: vec![], ..pair() }, "offsets"),
        (EdgeList { offsets: vec![0, 3, 2], ..pair() }, "offsets"),
        (EdgeList { offsets: vec![0, 1, 1], ..pair() }, "offsets"),
        (EdgeList { weights: vec![1.0], ..pair() }, "[2, 2, 1, 2]"),
        (EdgeList { senders: vec![1, 2], ..pair() }, "edge 1 has a sender"),
        (EdgeList { kinds: vec![1, 0], ..pair() }, "edge 0 has a kind"),
        (EdgeList { vectors: vec![[f32::NAN; 3]; 2], ..pair() }, "edge 0 has a vector"),
        (EdgeList { weights: vec![1.0, -1.0], ..pair() }, "edge 1 has a weight"),
        (EdgeList { weights: vec![f32::INFINITY, 1.0], ..pair() }, "edge 0 has a weight"),
        (EdgeList { kind_descriptors: vec![vec![1.0], vec![]], ..pair() }, "kind 1"),
    ];
    for (list, expected) in faults {
        let message = Edges::new(list).unwrap_err().to_string();
        assert!(message.contains(expected), "`{message}` lacks `{expected}`");
    }
}
