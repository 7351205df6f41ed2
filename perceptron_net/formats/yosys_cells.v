// Techmap rules for the cells that Yosys has no gates for, or whose x it would turn into any value.

// `**`, by squaring and multiplying.
module \$pow (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] base = {{Y_WIDTH{A_SIGNED && A[A_WIDTH-1]}}, A};
  function [Y_WIDTH-1:0] power(input [Y_WIDTH-1:0] square, input [B_WIDTH-1:0] exponent);
    integer i;
    begin
      power = 1;
      for (i = 0; i < B_WIDTH; i = i + 1) begin
        power = exponent[i] ? power * square : power;
        square = square * square;
      end
    end
  endfunction
  wire [1023:0] _TECHMAP_DO_ = "proc";
  wire whole = !(B_SIGNED && B[B_WIDTH-1]) || A == 1 || A_SIGNED && &A;
  assign Y = whole ? power(base, B) : A ? 0 : 'bx;
endmodule

// `===`, and a label of a plain `case`. No signal matches a constant that has an x or a z.
module \$eqx (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CONSTMSK_B_ = 0, _TECHMAP_CONSTVAL_B_ = 0;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire _TECHMAP_FAIL_ = ^(_TECHMAP_CONSTMSK_B_ & _TECHMAP_CONSTVAL_B_) !== 1'bx;
  assign Y = 0;
endmodule

// A part select. Bits outside the vector are x.
module \$shiftx (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] bits, present;
  \$shift #(.A_SIGNED(0), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
    value (.A(A), .B(B), .Y(bits)), mask (.A({A_WIDTH{1'b1}}), .B(B), .Y(present));
  assign Y = bits | ~present & {Y_WIDTH{1'bx}};
endmodule

// A memory that is only read. Words outside its range are x.
module \$mem_v2 (RD_CLK, RD_EN, RD_ARST, RD_SRST, RD_ADDR, RD_DATA, WR_CLK, WR_EN, WR_ADDR, WR_DATA);
  parameter MEMID = "", SIZE = 1, OFFSET = 0, ABITS = 1, WIDTH = 1, INIT = 0;
  parameter RD_PORTS = 1, RD_CLK_ENABLE = 0, RD_CLK_POLARITY = 0, RD_WIDE_CONTINUATION = 0;
  parameter RD_TRANSPARENCY_MASK = 0, RD_COLLISION_X_MASK = 0, RD_CE_OVER_SRST = 0;
  parameter RD_ARST_VALUE = 0, RD_SRST_VALUE = 0, RD_INIT_VALUE = 0;
  parameter WR_PORTS = 0, WR_CLK_ENABLE = 0, WR_CLK_POLARITY = 0, WR_WIDE_CONTINUATION = 0;
  parameter WR_PRIORITY_MASK = 0;
  input [RD_PORTS-1:0] RD_CLK, RD_EN, RD_ARST, RD_SRST;
  input [RD_PORTS*ABITS-1:0] RD_ADDR;
  output [RD_PORTS*WIDTH-1:0] RD_DATA;
  input WR_CLK, WR_EN, WR_ADDR, WR_DATA;
  wire _TECHMAP_FAIL_ = WR_PORTS != 0;
  localparam integer FIRST = OFFSET, LAST = OFFSET + SIZE - 1;
  localparam BITS = SIZE > 1 ? $clog2(SIZE) : 1, WORDS = 1 << BITS;
  // The low bits of an address tell the words apart, once they are rotated by the offset.
  localparam [WORDS*WIDTH-1:0] PADDED = INIT[SIZE*WIDTH-1:0];
  localparam TURN = FIRST & WORDS - 1;
  localparam [WORDS*WIDTH-1:0] TABLE = PADDED << TURN * WIDTH | PADDED >> (WORDS - TURN) * WIDTH;
  genvar port;
  for (port = 0; port < RD_PORTS; port = port + 1) begin : reading
    wire [ABITS-1:0] given = RD_ADDR[port*ABITS +: ABITS];
    wire [ABITS+31:0] address = {{32{FIRST < 0 && given[ABITS-1]}}, given};
    wire [BITS-1:0] low = address;
    wire [WIDTH-1:0] word;
    \$bmux #(.WIDTH(WIDTH), .S_WIDTH(BITS)) choice (.A(TABLE), .S(low), .Y(word));
    wire present = ABITS <= BITS && SIZE == WORDS && FIRST == 0 ? 1'b1 :
      $signed(address) >= FIRST && $signed(address) <= LAST;
    assign RD_DATA[port*WIDTH +: WIDTH] = present ? word : {WIDTH{1'bx}};
  end
endmodule
