// Clocks the scrambler once for each line `data 0` or `data 1` on standard input, and prints its output.
module bench;
  localparam STDIN = 32'h8000_0000;

  reg clock = 0, data = 0;
  wire line;
  reg [8*80-1:0] command;
  integer power_up, noise;

  scrambler dut (.clock(clock), .data(data), .line(line));

  initial begin
    // Real flip-flops come up as 0 or 1, where simulated ones would stay x. +state=N chooses how.
    if (!$value$plusargs("state=%d", power_up)) begin
      noise = $fopen("/dev/urandom", "rb");
      power_up = $fgetc(noise);
      $fclose(noise);
    end
    dut.sent = power_up[3:0];

    while ($fgets(command, STDIN) != 0) begin
      if ($sscanf(command, "data %b", data) == 1) begin
        #1 $display("line %b", line);
        #1 clock = 1;
        #1 clock = 0;
      end else $display("unknown command");
      // Without this, the answer would stay in a buffer.
      $fflush;
    end
  end
endmodule
