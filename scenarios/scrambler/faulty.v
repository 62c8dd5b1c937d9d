// The scrambler with one wrong transition of 32. That step's own output is right, and so are the next two:
// the wrong bit shows only when it reaches a tap.
module scrambler (
    input  wire clock,
    input  wire data,
    output wire line
);
  reg  [3:0] sent;
  wire       glitch = sent == 4'b1011 && data;

  assign line = data ^ sent[2] ^ sent[3];

  always @(posedge clock) sent <= {sent[2:0], line ^ glitch};
endmodule
