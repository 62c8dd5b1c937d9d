//! A mistake is refused with its line and cause.

use super::parse;

#[test]
fn each_mistake_names_its_line_and_cause() {
    let nested = format!("digraph {{{}", "{".repeat(100_000));
    let names: Vec<_> = (0..5000).map(|node| node.to_string()).collect();
    let dense = format!("digraph {{ {{{0}}} -> {{{0}}} }}", names.join(" "));
    let wide: String = (0..33).map(|bit| format!("INPUT(i{bit})\n")).collect();
    for (extension, text, line, cause) in [
        ("dto", "digraph {}", 0, "did you mean `.dot`"),
        ("dot", " \n", 0, "empty"),
        ("dot", "digraph { a }", 0, "no transitions"),
        ("dot", "graph {\na -- b }", 1, "expected `digraph`"),
        ("dot", "digraph {\na -> b [label=\"x/", 2, "no closing"),
        ("dot", "digraph {\na -> b [label=\"x/0\"]\n", 2, "the file ends"),
        ("dot", "digraph {\na -> b [label=x/0] }", 2, "double quotes"),
        ("dot", "digraph {\na -> b [label=\"x/0\"]\nb -> a }", 3, "no label"),
        ("dot", "digraph {\na -> b [label=\"x/0\"]\nb -> a [label=y] }", 3, "has an output"),
        ("dot", "digraph {\na -> b [label=\"/0\"] }", 2, "no input"),
        ("dot", "digraph { a -> b [label=\"x/0\"] }\ndigraph {}", 2, "more text"),
        ("dot", &nested, 1, "limit of 100"),
        ("dot", &dense, 1, "more edges than the limit"),
        ("kiss2", ".i 2\n.o 1\n00 a b 0\n1 b a 1\n", 4, "2 input bits"),
        ("kiss2", ".i 33\n", 1, "from 1 to 32"),
        ("kiss2", "0 a b\n", 1, "3 words"),
        ("kiss2", ".r idel\n0 idle idle 0\n", 1, "did you mean `idle`"),
        ("kiss2", ".p 2\n0 a a 0\n", 1, "promises 2 rows"),
        ("kiss2", "0 a a 0\n.i 2\n", 2, "already settled"),
        ("kiss2", "0 a a 0\n.e\n1 a a 0", 3, "after the end"),
        ("fsm", "0 0 0 1\nfrom in out to\n", 2, "four numbers"),
        ("csv", "a,x,y,b\n", 0, "no row of headings"),
        ("csv", "from,input,outptu,to\n", 1, "did you mean `output`"),
        ("csv", "from,input,output,to,next\n", 1, "both `to` and `next`"),
        ("csv", "from,input,guard,output,to\n", 1, "cannot be honoured"),
        ("csv", "from,input,output,to\r\n\r\na,x,,b\r\n", 3, "under `output` is empty"),
        ("csv", "from,input,output,to\na,x,no, sorry,b\n", 2, "no heading"),
        ("csv", "from,input,output,to\n*,x,y,a\n", 2, "`*` is not the name of a state"),
        ("csv", "from,input,output,to\na,x,y,-\n", 2, "`-` is not the name of a state"),
        ("yaml", "device: {}\nspecification: a.yaml\n", 2, "this is a scenario"),
        ("csv", "state,x\nidle,idel/0\n", 2, "did you mean `idle`"),
        ("bench", "<html>\n", 1, "expected `INPUT(a)`"),
        ("bench", "INPUT(a)\nOUTPUT(b)\nb = NADN(a, a)\n", 3, "did you mean `NAND`"),
        ("bench", "INPUT(line)\nOUTPUT(b)\nb = NOT(lnie)\n", 3, "did you mean `line`"),
        ("bench", "INPUT(a)\nOUTPUT(b)\nb = NOT(a)\nb = BUF(a)\n", 4, "defined twice"),
        ("bench", "INPUT(a)\nOUTPUT(b)\nb = OR(a, c)\nc = NOT(b)\n", 3, "through `b` and `c`"),
        ("bench", &wide, 33, "limit of 32"),
        ("blif", ".inputs a\n.outputs b\n.names a b\n1 1\n0 0\n", 5, "all end in 1"),
        ("blif", ".inputs a\n.outputs b\n.names a b\n11 1\n", 4, "1 character"),
        ("blif", ".inputs a c\n.outputs b\n.latch a b ah c 0\n", 3, "clock edge"),
        ("blif", ".inputs a c d\n.outputs b\n.latch a b re c\n.latch a e re d\n", 4, "one clock"),
        ("blif", ".inputs a\n.outputs b\n.latch a b re a\n", 3, "read by logic"),
        ("blif", ".inputs a\n.subckt and2 A=a\n", 2, "flatten"),
    ] {
        let Err(error) = parse(extension, text) else { panic!("no error in:\n{text}") };
        assert!(error.line().unwrap_or(0) == line && error.to_string().contains(cause), "{line}, {cause}: {error}");
    }
}
