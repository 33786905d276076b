;; Passes over rows of 16-bit counts, several pixels at a time, for main/analysis/focus/counts.ts.
;; A row is given by its address, and its length in bytes. After a change, in this folder:
;;
;;   npx wat2wasm rows.wat
(module
  (memory (export "memory") 4)

  ;; The sum of a row. The length is a multiple of 16.
  (func (export "sum") (param $row i32) (param $length i32) (result f64)
    (local $sums v128)
    (loop $next
      (local.set $length (i32.sub (local.get $length) (i32.const 16)))
      (v128.load (i32.add (local.get $row) (local.get $length)))
      (local.set $sums (i32x4.add (i32x4.extadd_pairwise_i16x8_u) (local.get $sums)))
      (br_if $next (local.get $length)))

    (call $total (i64x2.add
      (i64x2.extend_low_i32x4_u (local.get $sums))
      (i64x2.extend_high_i32x4_u (local.get $sums)))))

  ;; The sum of (b - a)(d - c) + (c - a)(d - b), over the squares  a b  that begin in two rows.
  ;; The length is a multiple of 8.                                c d
  (func (export "energy") (param $above i32) (param $row i32) (param $length i32) (result f64)
    (local $a v128) (local $b v128) (local $c v128) (local $d v128) (local $sums v128)
    (loop $next
      (local.set $length (i32.sub (local.get $length) (i32.const 8)))
      (local.set $a (v128.load16x4_u (i32.add (local.get $above) (local.get $length))))
      (local.set $b (v128.load16x4_u offset=2 (i32.add (local.get $above) (local.get $length))))
      (local.set $c (v128.load16x4_u (i32.add (local.get $row) (local.get $length))))
      (local.set $d (v128.load16x4_u offset=2 (i32.add (local.get $row) (local.get $length))))

      (call $products
        (i32x4.sub (local.get $b) (local.get $a)) (i32x4.sub (local.get $d) (local.get $c)))
      (call $products
        (i32x4.sub (local.get $c) (local.get $a)) (i32x4.sub (local.get $d) (local.get $b)))
      (local.set $sums (i64x2.add (i64x2.add) (local.get $sums)))
      (br_if $next (local.get $length)))

    (call $total (local.get $sums)))

  ;; The first place in a row, from $at on, that holds a spike, as blemishes.ts defines one. At least
  ;; the length if there is none. Places count from the pixel on the left of the row.
  (func (export "nextSpike")
    (param $above i32) (param $row i32) (param $below i32) (param $length i32)
    (param $ratio i32) (param $at i32) (result i32)
    (local $up i32) (local $here i32) (local $down i32) (local $spikes i32)
    (local $lowest v128) (local $second v128) (local $value v128) (local $ratios v128) (local $widest v128)

    ;; A wider spread would overflow when it is multiplied, and nothing can stand out of this one.
    (local.set $widest (i16x8.splat (i32.div_u (i32.const 0xffff) (local.get $ratio))))
    (local.set $ratios (i16x8.splat (local.get $ratio)))

    (loop $next
      (local.set $up (i32.add (local.get $above) (local.get $at)))
      (local.set $here (i32.add (local.get $row) (local.get $at)))
      (local.set $down (i32.add (local.get $below) (local.get $at)))
      (local.set $value (v128.load offset=2 (local.get $here)))

      (v128.load (local.get $here)) (v128.const i64x2 0 0) (v128.load (local.get $here))
      (call $rank (v128.load offset=4 (local.get $here)))
      (call $rank (v128.load (local.get $up)))
      (call $rank (v128.load offset=2 (local.get $up)))
      (call $rank (v128.load offset=4 (local.get $up)))
      (call $rank (v128.load (local.get $down)))
      (call $rank (v128.load offset=2 (local.get $down)))
      (call $rank (v128.load offset=4 (local.get $down)))
      (drop) (local.set $second) (local.set $lowest)

      (local.set $spikes (i16x8.bitmask (i16x8.gt_u
        (i16x8.max_u
          (i16x8.sub_sat_u (local.get $value) (local.get $second))
          (i16x8.sub_sat_u (local.get $lowest) (local.get $value)))
        (i16x8.mul
          (i16x8.min_u (i16x8.sub (local.get $second) (local.get $lowest)) (local.get $widest))
          (local.get $ratios)))))
      (if (local.get $spikes)
        (then (return (i32.add (local.get $at) (i32.shl (i32.ctz (local.get $spikes)) (i32.const 1))))))

      (local.set $at (i32.add (local.get $at) (i32.const 16)))
      (br_if $next (i32.lt_u (local.get $at) (local.get $length))))

    (local.get $at))

  ;; The lowest, the second highest and the highest, with one more neighbour.
  (func $rank (param $lowest v128) (param $second v128) (param $highest v128) (param $new v128)
    (result v128 v128 v128)
    (i16x8.min_u (local.get $lowest) (local.get $new))
    (i16x8.max_u (local.get $second) (i16x8.min_u (local.get $highest) (local.get $new)))
    (i16x8.max_u (local.get $highest) (local.get $new)))

  ;; Four products, added in pairs.
  (func $products (param $p v128) (param $q v128) (result v128)
    (i64x2.add
      (i64x2.extmul_low_i32x4_s (local.get $p) (local.get $q))
      (i64x2.extmul_high_i32x4_s (local.get $p) (local.get $q))))

  (func $total (param $pair v128) (result f64)
    (f64.convert_i64_s
      (i64.add (i64x2.extract_lane 0 (local.get $pair)) (i64x2.extract_lane 1 (local.get $pair))))))
