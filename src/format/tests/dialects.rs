//! Each way of writing a machine gives the machine that was meant.

use super::{listing, parse};

#[track_caller]
fn reads_as(extension: &str, text: &str, expected: &[&str]) -> String {
    let mut notes = String::new();
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let spec = parse(extension, &text).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(listing(&spec.exact_machine().unwrap()), expected, "{text}");
        notes = spec.notes.join("\n");
    }
    notes
}

#[test]
fn dot_grammar() {
    let text = "/* a -> z */ STRICT DiGraph \"two words\" {\n# 1 \"x\"\n rankdir=LR; graph [label=\"a/b\"]\n\
        edge [label=\"x/0\"] a:n -> \"b\":p:s -> 3 // b -> z\n\
        subgraph cluster { edge [label=\"y\" + \"/\\\n1\"] {a; b} -> -1.5 }\n\
        3, -1.5 -> a [color=blue;][label=\"z / 2\", weight=1]\n a -> 3 [label=\"w/3\" dir=back] }";
    let expected = ["->a", "-1.5|z|2|a", "3|w|3|a", "3|z|2|a", "a|x|0|b", "a|y|1|-1.5", "b|x|0|3", "b|y|1|-1.5"];
    assert!(reads_as("dot", text, &expected).contains("the first state, `a`, is initial"));
}

#[test]
fn what_could_be_misread_is_not() {
    reads_as("dot", "digraph { a -> b [label=\"x/0\" dir=both] }", &["->a", "a|x|0|b", "b|x|0|a"]);
    let mixed = "digraph { a -> a [label=\"GET /a / 200\"] a -> a [label=\"x/0\"] }";
    assert!(reads_as("dot", mixed, &["->a", "a|GET|a / 200|a", "a|x|0|a"]).contains("`a / 200` is read as an output"));
    reads_as("csv", "from,input,output,to\na,x,0,a\na,y,-,-\n", &["->a", "a|x|0|a"]);
    reads_as("csv", "state,action,y\na,a/0,a/1\n", &["->a", "a|action|0|a", "a|y|1|a"]);
}

#[test]
fn dot_start_marks() {
    for mark in [
        "__start0 [label=\"\" shape=none]; __start0 -> b",
        "__start0 [label=\"\"]; __start0 -> b [label=<x<br/>y>]",
        "here [shape=point]; here -> b",
        "here [style=invis]; here -> b",
        "start -> b",
        "\"\" -> b",
        "b [initial=true]",
        "root=b",
        "b [shape=doublecircle]",
        "b [peripheries=2]",
        "b [color=red]",
        "a [shape=doublecircle]; init -> b",
    ] {
        let text = format!("digraph {{ a -> b [label=\"x/0\"]; {mark} }}");
        assert_eq!(reads_as("dot", &text, &["->b", "a|x|0|b"]), "");
    }
    reads_as("dot", "digraph { start -> b [label=\"x/0\"] }", &["->start", "start|x|0|b"]);
    reads_as("dot", "digraph { a -> b [label=\"x/0\"] start -> {a b} }", &["->a", "->b", "a|x|0|b"]);
}

#[test]
fn dot_labels() {
    let labelled = |label: &str, expected: &[&str]| {
        let lines: Vec<_> = expected.iter().map(|pair| format!("a|{pair}|a")).collect();
        let lines: Vec<_> = ["->a"].into_iter().chain(lines.iter().map(String::as_str)).collect();
        reads_as("dot", &format!("digraph {{ a [initial=true] a -> a [label={label}] }}"), &lines)
    };
    labelled(r#""x/0\ny/1\l""#, &["x|0", "y|1"]);
    labelled("\"x/0\n y/1\"", &["x|0", "y|1"]);
    labelled(r#""x/0, y/1; z/2""#, &["x|0", "y|1", "z|2"]);
    labelled(r#""ACK(V,V)/RST(0,0), FIN""#, &["ACK(V,V)|RST(0,0), FIN"]);
    labelled(r#""GET /a / 200 text/html""#, &["GET /a|200 text/html"]);
    labelled(r#""x/a/b""#, &["x|a/b"]);
    labelled(r#""x/""#, &["x|"]);
    labelled(r#""C:\temp/say \"hi\"""#, &["C:\\temp|say \"hi\""]);
    labelled("<x | y<BR />p / q &amp; &#47;r>", &["x|p / q & /r", "y|p / q & /r"]);
    labelled("<<table><tr><td>x</td><td>/</td><td>0</td></tr><tr><td>y / <b>1</b></td></tr></table>>", &["x|0", "y|1"]);
    assert!(labelled(r#""x,y/0\nx/0\ny/0""#, &["x|0", "y|0"]).contains("read as lists"));
    assert!(labelled(r#""x,y/0""#, &["x,y|0"]).contains("`x,y`"));
}

#[test]
fn moore_outputs_come_from_the_state_that_is_entered() {
    for [a, b] in [["a|0", "b|1"], ["{ a | 0 }", "{ b | 1 }"], ["a / 0", "b / 1"]] {
        let text =
            format!("digraph {{ a [label=\"{a}\"] b [label=\"{b}\"] a -> b [label=x] b -> a [label=\"x\\ny\"] }}");
        assert!(reads_as("dot", &text, &["->a", "a|x|1|b", "b|x|0|a", "b|y|0|a"]).contains("Moore"));
    }
}

#[test]
fn kiss2_cubes_stars_and_overlaps() {
    let text = "# title\n.I 2\n.o 1\n1- * a 1\n00 a b -  # open\n01\tb b 0\n00 b * -\n.e\n";
    let expected = ["->a", "a|00|0|b", "a|00|1|b", "a|10|1|a", "a|11|1|a", "b|01|0|b", "b|10|1|a", "b|11|1|a"];
    assert_eq!(reads_as("kiss2", text, &expected), "");
    reads_as("kiss2", ".r b\n0 a b 1\n1 b * 0", &["->b", "a|0|1|b", "b|1|0|*"]);
    reads_as("kiss2", "- a a 1-\n1 a a -0", &["->a", "a|0|10|a", "a|0|11|a", "a|1|10|a"]);
    assert!(reads_as("kiss2", "1 a a 1\n1 a b 0", &["->a", "a|1|0|b", "a|1|1|a"]).contains("lines 1 and 2 overlap"));
}

#[test]
fn fsm_starts_in_its_first_source() {
    reads_as("fsm", "3 0 1 0\n\n 0\t01 0 3", &["->3", "0|1|0|3", "3|0|1|0"]);
}

#[test]
fn spreadsheets() {
    let door = ["->shut", "open|push|no, sorry|shut", "shut|pull|007|open", "shut|push|ok|shut"];
    for text in [
        "from,input,output,to\nshut,pull,007,open\nshut,push,ok,shut\nopen,push,\"no, sorry\",shut\n",
        "sep=;\nDoor, v2;;;\n;;;\n;Next State;Event;Current state;Response\n;open;pull;shut;007\n;shut;push;;ok\n;;;\n\
         ;shut;push;open;no, sorry",
        "State\tpull\tpush\nopen\t-\tshut / no, sorry\n-> shut\topen/007\tshut/ok\n",
        "Door\n,pull,push,\nshut,open / 007,shut / ok,\nopen,,\"shut / no, sorry\",\n",
    ] {
        assert_eq!(reads_as("csv", text, &door), "");
    }
    assert!(reads_as("csv", "x,state,notes\na/0,a,hm", &["->a", "a|x|0|a"]).contains("`notes`"));
    assert!(reads_as("csv", "from,input,output,to\na,x,y,A", &["->a", "a|x|y|A"]).contains("two different states"));
    reads_as("csv", "state,output,x\na,0,b\nb,1,\"a\nb\"", &["->a", "a|x|1|b", "b|x|0|a", "b|x|1|b"]);
    assert!(reads_as("csv", "from,input,output,to,remark\na,x,y,a,hm", &["->a", "a|x|y|a"]).contains("`remark`"));
}

#[test]
fn a_toggle_in_both_netlist_formats() {
    let toggle = ["->0", "0|0|1|0", "0|1|1|1", "1|0|0|1", "1|1|0|0"];
    reads_as("bench", "# toggle\ninput( t )\nOUTPUT(n)\nq=dff(d)\nd = XOR(t, q)\nn = NOT(q)\n", &toggle);
    let blif = ".model m\n.inputs clk \\\n t\n.outputs n\n.latch d q re clk 2\n.names t q d\n00 0\n11 0\n\
                .names q one n\n01 1\n.names one\n1\n.names zero\n.end\n";
    let notes = reads_as("blif", blif, &toggle);
    assert!(notes.contains("`clk` is the clock") && notes.contains("start at 0"));
    reads_as("blif", ".inputs a\n.outputs q\n.latch a q 1", &["->1", "0|0|0|0", "0|1|0|1", "1|0|1|0", "1|1|1|1"]);
    reads_as("blif", ".model m\n.start_kiss\n.i 1\n0 a a 1\n.end_kiss\n.end", &["->a", "a|0|1|a"]);
}

#[test]
fn graphwalker_shared_states_and_edges_without_names() {
    let text = r#"{"models": [
        {"startElementId": "e0", "generator": "random(edge_coverage(100))",
         "vertices": [{"id": "n0", "name": "home", "sharedState": "H"}, {"id": "n1", "name": "popup"}],
         "edges": [{"id": "e0", "name": "open", "targetVertexId": "n0"},
                   {"id": "e1", "name": "help", "sourceVertexId": "n0", "targetVertexId": "n1", "weight": 0.5},
                   {"id": "e2", "sourceVertexId": "n1", "targetVertexId": "n0"}]},
        {"vertices": [{"id": "n0", "name": "hall", "sharedState": "H"}],
         "edges": [{"id": "e0", "name": "stay", "sourceVertexId": "n0", "targetVertexId": "n0"}]}]}"#;
    let expected = [
        "->start",
        "home|help|popup|popup",
        "home|stay|hall|home",
        "popup|help|popup|popup",
        "popup|stay|hall|home",
        "start|open|home|home",
    ];
    assert!(reads_as("json", text, &expected).contains("`generator`, `weight`"));
    let lines: Vec<_> = parse("json", text).unwrap().behaviour().origins().iter().map(|origin| origin.line).collect();
    assert_eq!(lines, [4, 5, 8]);
}

#[test]
fn graphwalker_actions_run_in_order_and_what_is_lost_is_named() {
    let text = r#"{"models": [{"startElementId": "v", "actions": ["n = 1; big = false; list = []; odd = 0; k = 0"],
        "vertices": [{"id": "v", "name": "v"}],
        "edges": [
          {"name": "up", "guard": "!big", "actions": ["n++;", "n *= 2; big = n === 10", "odd = n / 2", "if (z) { z = 0; k = 1; }"],
           "sourceVertexId": "v", "targetVertexId": "v"},
          {"name": "peek", "guard": "odd > 0", "sourceVertexId": "v", "targetVertexId": "v"}]}]}"#;
    let expected =
        ["->v n=1 big=false", "v n=1 big=false|up|v|v n=4 big=false", "v n=4 big=false|up|v|v n=10 big=true"];
    let notes = reads_as("json", text, &expected);
    assert!(notes.contains("k = 1; }`, `list = []`, `odd = n / 2`") && notes.contains("`peek to v`"), "{notes}");
}
