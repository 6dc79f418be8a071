//! Networks, against a count of every case, against the grids, and as people save them.

use num_bigint::BigUint;
use oddsmith::{Context, Fraction, Network, NetworkReader, Percolation, Trials};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;

use crate::support::{run, run_with_input, setting, snapshot, snapshot_runs};

/// A part is a link between two nodes, or a node that may fail.
#[derive(Debug)]
struct Sample {
    nodes: usize,
    links: Vec<[usize; 2]>,
    failing: Vec<usize>,
    chances: Vec<Option<Fraction>>,
    terminals: Vec<usize>,
    is_one_way: Vec<bool>,
}

impl Sample {
    fn random(seed: u64, most_links: usize) -> Sample {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |bound: usize| rng.next_u64() as usize % bound;
        let nodes = 2 + below(most_links * 2 / 3);
        let count = (nodes - 1 + below(most_links)).min(most_links);
        let is_connected = below(4) > 0;
        let links = Vec::from_iter(
            (1..=count)
                .map(|at| if is_connected && at < nodes { [below(at), at] } else { [below(nodes), below(nodes)] }),
        );
        let failing = Vec::from_iter((0..nodes).filter(|_| seed % 2 == 1 && below(3) == 0).take(2));
        let mut chance =
            |part| (part >= count || !seed.is_multiple_of(3) && below(2) == 0).then(|| Fraction::new(below(8), 7));
        let chances = (0..count + failing.len()).map(&mut chance).collect();
        let terminals = Vec::from_iter((0..[0, 2, 2, 3, 5][below(5)]).map(|_| below(nodes)));
        // Arrows mostly lead away from node 0, so a source there reaches something.
        let (share, mut terminals) = (if terminals.is_empty() { 0 } else { [0, 2, 4][below(3)] }, terminals);
        terminals.iter_mut().take(usize::from(share > 0 && below(4) > 0)).for_each(|source| *source = 0);
        let is_one_way = links.iter().map(|_| below(4) < share).collect();
        Sample { nodes, links, failing, chances, terminals, is_one_way }
    }

    fn network(&self) -> Network {
        let (mut network, names) = (Network::new(), Vec::from_iter((0..self.nodes).map(|node| node.to_string())));
        names.iter().for_each(|name| network.node(name));
        for (([a, b], chance), &is_one_way) in self.links.iter().zip(&self.chances).zip(&self.is_one_way) {
            let link = if is_one_way { Network::one_way_link } else { Network::link };
            link(&mut network, &names[*a], &names[*b], chance.clone()).unwrap();
        }
        for (node, chance) in self.failing.iter().zip(&self.chances[self.links.len()..]) {
            network = network.node_chance(&names[*node], chance.clone().unwrap()).unwrap();
        }
        network.between(&Vec::from_iter(self.terminals.iter().map(|&node| names[node].as_str()))).unwrap()
    }

    fn is_joined(&self, working: usize) -> bool {
        let works = |part: usize| working >> part & 1 == 1;
        let is_up = |node| self.failing.iter().position(|&it| it == node).is_none_or(|at| works(self.links.len() + at));
        let terminals = if self.terminals.is_empty() { Vec::from_iter(0..self.nodes) } else { self.terminals.clone() };
        let mut reached = Vec::from_iter((0..self.nodes).map(|node| node == terminals[0] && is_up(node)));
        for (link, &[a, b]) in (0..self.nodes).flat_map(|_| self.links.iter().enumerate()).filter(|it| works(it.0)) {
            reached[b] |= reached[a] && is_up(b);
            reached[a] |= reached[b] && is_up(a) && !self.is_one_way[link];
        }
        terminals.iter().all(|&node| reached[node])
    }
}

/// The weights are in sevenths.
fn by_every_case(joined: &[bool], sevenths: &[u64]) -> Fraction {
    let weight = |case: usize| {
        sevenths.iter().enumerate().map(|(part, up)| if case >> part & 1 == 1 { *up } else { 7 - up }).product::<u64>()
    };
    Fraction::new(
        (0..joined.len()).filter(|&case| joined[case]).map(weight).sum::<u64>(),
        7_u64.pow(sevenths.len() as u32),
    )
}

fn check_against_every_case(seed: u64, most_links: usize) {
    let (sample, context, p) = (Sample::random(seed, most_links), Context::new(), Fraction::new(seed % 8, 7));
    let (network, links, parts) = (sample.network(), sample.links.len(), sample.chances.len());
    let joined = Vec::from_iter((0..1 << parts).map(|case| sample.is_joined(case)));
    let in_sevenths = |chance: &Option<Fraction>| (chance.as_ref().unwrap_or(&p) * Fraction::from(7)).to_f64() as u64;
    let sevenths = Vec::from_iter(sample.chances.iter().map(in_sevenths));
    let (chance, ps) = (by_every_case(&joined, &sevenths), [p.clone()]);

    assert_eq!(network.chances(&ps, &context).unwrap()[0], chance, "{sample:?}");
    let bounds = &network.bounds(&ps, &context).unwrap()[0];
    assert!(bounds.contains(&chance) && (bounds.end() - bounds.start()).to_f64() < 1e-13, "{sample:?}");
    assert_eq!(network.polynomial(&context).unwrap().at(&p).unwrap(), chance, "{sample:?}");

    let mut counts = vec![BigUint::ZERO; links + 1];
    let nodes_up = (1 << parts) - (1 << links);
    (0..1_usize << links)
        .filter(|case| joined[case | nodes_up])
        .for_each(|case| counts[case.count_ones() as usize] += 1_u8);
    assert_eq!(network.counts(&context).unwrap(), counts, "{sample:?}");

    let (all, components) = ((1_usize << parts) - 1, network.components());
    let members = |cut: usize| (0..parts).filter(move |part| cut >> part & 1 == 1);
    let is_minimal = |&cut: &usize| !joined[all ^ cut] && members(cut).all(|part| joined[all ^ cut | 1 << part]);
    let all_fail =
        |cut: usize| members(cut).fold(Fraction::from(1), |so_far, part| so_far * Fraction::new(7 - sevenths[part], 7));
    let listed = |cut: usize| (Vec::from_iter(members(cut).map(|part| components[part].clone())), all_fail(cut));
    let mut cuts = Vec::from_iter((1..=all).filter(is_minimal).map(listed));
    cuts.sort_by(|a, b| b.1.cmp(&a.1));
    for most in [3, 1000] {
        let found = network.cuts(&p, most, &context).unwrap();
        assert!(found.iter().map(|cut| &cut.1).eq(cuts.iter().take(most).map(|cut| &cut.1)), "{sample:?}");
        assert!(
            found.iter().all(|cut| cuts.contains(cut)) && found.windows(2).all(|pair| pair[0] != pair[1]),
            "{sample:?}"
        );
    }

    let (ranked, trials) = (network.importance(&p, &context).unwrap(), Trials::new(1024).seed(seed));
    let estimates = network.importance_estimates(&p, trials, &context).unwrap();
    assert!(ranked.is_sorted_by(|a, b| a.1 >= b.1));
    for (part, component) in network.components().iter().enumerate() {
        let with = |up| by_every_case(&joined, &[&sevenths[..part], &[up], &sevenths[part + 1..]].concat());
        let importance = with(7) - with(0);
        assert_eq!(ranked.iter().find(|row| row.0 == *component).unwrap().1, importance, "{component} of {sample:?}");
        assert!((estimates[part].value - importance.to_f64()).abs() < 0.1, "{component} of {sample:?}");
    }
    assert!((network.estimates(&ps, trials, &context).unwrap()[0].value - chance.to_f64()).abs() < 0.1, "{sample:?}");
}

#[test]
fn random_networks_agree_with_a_count_of_every_case() {
    (0..300).for_each(|seed| check_against_every_case(seed, 10));
}

#[test]
#[ignore = "long"]
fn long_random_networks() {
    let first = setting("ODDSMITH_SEED", 1000);
    (first..first + setting("ODDSMITH_CASES", 10_000)).into_par_iter().for_each(|it| check_against_every_case(it, 14));
}

#[test]
fn a_grid_is_the_same_as_a_graph() {
    let (context, ps) = (Context::new(), [Fraction::new(3, 5)]);
    let (mut bonds, mut sites) = (Network::new(), Network::new());
    let (rows, columns, name) = (7, 6, |row: usize, column: usize| format!("{row} {column}"));
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        for other in [(row + 1, column), (row, column + 1)].into_iter().filter(|&(r, c)| r < rows && c < columns) {
            bonds.link(&name(row, column), &name(other.0, other.1), None).unwrap();
            sites.link(&name(row, column), &name(other.0, other.1), Some(1.into())).unwrap();
        }
        sites.node(&name(row, column));
        sites = sites.node_chance(&name(row, column), ps[0].clone()).unwrap();
    }
    let (grid, corners) = (Percolation::new(rows, columns).corners(true), ["0 0", "6 5"]);
    assert_eq!(sites.between(&corners).unwrap().chances(&ps, &context), grid.chances(&ps, &context));
    assert_eq!(bonds.between(&corners).unwrap().counts(&context), grid.bond(true).counts(&context));
}

#[test]
fn the_fewest_links_that_join_a_complete_graph_are_cayleys_trees() {
    let mut network = Network::new();
    for (a, b) in (0..8).flat_map(|a| (0..a).map(move |b| (a, b))) {
        network.link(&a.to_string(), &b.to_string(), None).unwrap();
    }
    assert_eq!(network.counts(&Context::new()).unwrap()[6..8], [0_u32.into(), 8_u32.pow(6).into()]);
}

#[test]
fn files_are_read_as_people_save_them() {
    let files = [
        "s 1 0.9\n1 t 0.8\ns t\n",
        "\u{feff}# a ring\r\n\r\n  s\t1  90%  #first\r\n\"1\" t 0,8\r\ns t {}",
        "s,1,0.9\n1, t ,\"0,8\"\ns,t,\n,,\n",
        "sep=;\nVon;Nach;Verfügbarkeit (%)\ns;1;90\n1;t;80 %\ns;t;\n",
        "from\tto\tlink chance\ns\t1\t9/10\n1\tt\t8e-1\ns\tt\t\n",
        "Id,Target,Source,Type,Reliability\n7,s,1,Undirected,0.9\n8,1,t,Undirected,0.8\n9,s,t,Undirected,\n",
        "<?xml version='1.0'?><graphml><key id='k' for='edge' attr.name='reliability'/><graph edgedefault='undirected'>\
         <edge source='s' target='1'><data key='k'>0.9</data></edge><node id='s'/><node id='1'/><node id='t'/>\
         <edge source='1' target='t'><data key='k'> 0.8 </data></edge><edge source='s' target='t'/></graph></graphml>",
        "Backbone links,,\nAuthor: Network team,,\n,,\nFrom,To,Unreliability\ns,1,0.1\n1,t,0.2\ns,t,\n",
        "#,Bus A,Bus B,Notes,Failover,P(fail)\n1,s,1,\"two\nlines -> # x\",yes,10%\n#2,1,t,see # 4,no,0.2\n3,s,t,12\" pipe,,\n",
        ",source,target,km,Link availability (%)\n0,s,1,120,90\n1,1,t,0.5,80\n2,s,t,7,\n",
        "from_node;to_node;MTBF (days);MTTR (hours)\ns;1;9;24\n1;t;2,5;15\ns;t;;\n",
        "# from to unreliability\ns 1 0.1\n1 t 0.2\ns t\n",
        "Core links;;\ns;1;0,9\n1;t;0,8\ns;t;\n",
        "from,to\ns,1,0.9\n1,t,0.8\nfrom,to\ns,t\n",
        "s t {}\ns 1 {'name': 'a, b: c', 'p': 0.9}\n1 t {'p': np.float64(0.8), 'at': (1, 2)}\n",
        "s,1,{'availability': Fraction(9, 10)}\n1,t,{'availability': 0.8}\ns,t,{}\n",
        "Creator \"me\"\n# a ring\ngraph [ multigraph 1 node [ id 0 label \"s\" graphics [ x 1 ] ] node [ id 1 label \"A &amp; B\" ]\n\
         node [ id 2 label \"t\" ] edge [ source 0 target 1 reliability 0.9 ] edge [ source 1 target 2 reliability 8E-1 ]\n\
         edge [ source 0 target 2 LinkSpeed \"10\" ] ]",
        "<graphml><key id='k' for='edge' attr.name='p'/><key id='y' for='node' yfiles.type='nodegraphics'/>\
         <graph edgedefault='directed'><node id='box'><graph edgedefault='undirected'>\
         <node id='n0'><data key='y'><y:ShapeNode><y:NodeLabel>s<y:LabelModel/></y:NodeLabel></y:ShapeNode></data></node>\
         <node id='1'/><edge source='n0' target='1'><data key='k'><![CDATA[0.9]]></data></edge></graph></node><node id='t'/>\
         <edge source='1' target='t' directed='0'><data key='k'>0.8</data></edge><edge source='n0' target='t' directed='false'/>\
         </graph></graphml>",
    ];
    for file in files {
        let run = run_with_input(&["network", "--between", "s", "t", "-", "-p", "1/2", "--format", "plain"], file);
        assert_eq!(run.answer(), "43/50", "{file}");
    }
}

#[test]
fn a_file_that_leaves_a_doubt_is_read_only_as_its_flags_say() {
    const NODES: &str = "graph [ node [ id 0 p 0.5 ] node [ id 1 ] edge [ source 0 target 1 p 0.8 ] ]";
    /// Flags, and the answer with them.
    type Way<'a> = (&'a [&'a str], &'a str);
    let cases: [(&str, &[Way]); 20] = [
        ("source,target,km\na,b,0.9\n", &[(&["--works", "km"], "9/10"), (&["--works", "none", "-p", "0.5"], "1/2")]),
        ("source,target,km\na,b,120\n", &[(&["-p", "0.5"], "1/2"), (&["--polynomial"], "p")]),
        ("From,To,Carrier,SLA\na,b,Acme,99.5%\n", &[(&["--works", "sla"], "199/200"), (&["--fails", "4"], "1/200")]),
        ("from,to,packet loss probability\na,b,0.1\n", &[(&["--fails", "packet loss probability"], "9/10")]),
        ("from,to,uptime,unavailability\na,b,0.9,0.2\n", &[(&["--fails", "unavailability"], "4/5")]),
        ("from,to,mtbf,mttr,availability\na,b,3,1,0.9\n", &[(&["--works", "mtbf"], "3/4")]),
        ("Carrier,Near,Far,p\nAcme,a,b,0.9\n", &[(&["--ends", "Near", "Far"], "9/10")]),
        ("From,To,Site A,Site B,p\n1,2,a,b,0.9\n1,3,a,b,0.9\n", &[(&["--ends", "Site A", "Site B"], "99/100")]),
        ("from,to,unavailability (ppm)\na,b,0.5\n", &[(&["--fails", "3"], "1999999/2000000")]),
        ("from,to,uptime,p_fail\na,b,0.9,0.2\n", &[(&["--works", "uptime"], "9/10")]),
        ("from;to;mtbf;mttr\na;b;10.000;4\n", &[]),
        ("from;to;mtbf;mttr\na;b;8.765;4,5\n", &[]),
        ("L1,a,b,0.1\n", &[(&["--ends", "2", "3", "--fails", "4"], "9/10")]),
        ("Hub,Spoke\na,b\nb,c\n", &[(&["--ends", "Hub", "Spoke", "-p", "0.5"], "1/4")]),
        ("u v\n1 2\n", &[(&["--ends", "u", "v", "-p", "0.5"], "1/2")]),
        ("Zürich,Bern,0.5\nBern,zurich,0.4\nBern,Sion,1\n", &[(&["--repeats", "keep"], "1/5")]),
        ("New_York,a,0.5\nnew york,a,0.5\n", &[(&["--repeats", "merge"], "3/4"), (&["--repeats", "keep"], "1/4")]),
        ("a b 0.5\nb a 0.5\nb c 1\nc b 1\n", &[(&["--repeats", "merge"], "1/2"), (&["--repeats", "keep"], "3/4")]),
        ("a b {'weight': 0.9}\n", &[(&["--works", "weight"], "9/10")]),
        (NODES, &[(&["--node-works", "p"], "2/5"), (&["--node-works", "none"], "4/5")]),
    ];
    let mut transcript = Vec::new();
    for (file, readings) in cases {
        let doubt = run_with_input(&["network"], file);
        transcript.push(doubt.refusal(2).to_string());
        for (flags, chance) in readings {
            assert_eq!(
                run_with_input(&[&["network", "--format", "plain"], *flags].concat(), file).answer(),
                *chance,
                "{file}"
            );
        }
    }
    snapshot("network_doubts", transcript.join("\n"));
}

#[test]
fn a_label_that_nodes_share_leaves_the_others_their_own() {
    let nodes = ["North", "None", "None", "South"]
        .iter()
        .zip(0..)
        .map(|(label, id)| format!("node [ id {id} label \"{label}\" ]"));
    let links = [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| format!("edge [ source {a} target {b} ]"));
    let file = format!("graph [ {} {} ]", String::from_iter(nodes), links.concat());
    let between = |a, b| run_with_input(&["network", "-", "-p", "0.5", "--format", "plain", "--between", a, b], &file);
    assert_eq!(between("North", "South").answer(), "7/16");
    assert_eq!(between("North", "None (1)").answer(), between("0", "1").answer());
    assert!(between("North", "None").refusal(2).contains("`None (1)` or `None (2)`"));
}

#[test]
fn the_answer_says_how_the_file_was_read() {
    let runs = [
        run_with_input(&["network"], "From,To,Notes,Unavailability\na,b,new,0.1\n"),
        run_with_input(&["network", "--format", "markdown"], "a b 0.9\nb c 0.9\nOslo Bergen 0.9\n"),
    ];
    snapshot("network_readings", runs.map(|run| run.to_string()).join("\n"));
    assert_eq!(run_with_input(&["network", "-", "--between", "a", "c"], "a b 0.9\nb c 0.9\nx y 1\n").stderr, "");
}

#[test]
fn bad_files_are_refused_with_their_place() {
    let refusal = |(file, flags): (&str, &[&str])| {
        let run = run_with_input(&[&["network"], flags].concat(), file);
        run.refusal(2);
        run.to_string()
    };
    let cases: [(&str, &[&str]); 27] = [
        ("graph { a -- b; b -- c }", &[]),
        ("a b 0.9\nb c 1.2\n", &[]),
        ("a b 0.9x\nb a 0.5\n", &[]),
        ("a b\nMain St b 0.9\n", &[]),
        ("a,b,0.9\nb,0.9\n", &[]),
        ("a b\nc\n", &[]),
        ("a -> b -> c\n", &[]),
        ("from,to,failure rate\na,b,0.1\n", &[]),
        ("from,to,mtbf\na,b,100\n", &[]),
        ("from,to,mtbf (years),mttr\na,b,2,8\n", &[]),
        ("from,to,mtbf,mttr\na,b,\"8,760\",8\n", &[]),
        ("from,to,availability %\na,b,0.999\n", &[]),
        ("from,to,p,notes\na,b,0.9,\"open\nb,c,0.9,x\n", &[]),
        ("from,to,p\na,b,0.9\n", &["--works", "SLA"]),
        ("a b 0.9\nb a 0.8\n", &["--repeats", "merge"]),
        ("<gexf><graph/></gexf>", &[]),
        ("?SNDlib native format; type: network\n", &[]),
        ("<graphml><graph><node id='a'/></graph>\n<graph><node id='b'/></graph></graphml>", &[]),
        ("<graphml><graph><node id='a'/><edge source='a' target='a' directed='1'/></graph></graphml>", &[]),
        ("graph [\n directed 1\n]", &[]),
        ("# nothing\n", &[]),
        ("<graphml><graph edgedefault=\"directed\">\n<edge source=\"a\" target=\"b\"/></graph></graphml>", &[]),
        ("<graphml><graph>\n<node id=\"a\"/>", &[]),
        ("Berlin Hamburg\n", &["--between", "Berlin", "Hambrug"]),
        ("a b\n", &["--between", "a"]),
        ("a b\n", &["--node", "a=2"]),
        ("a b\n", &["--importance"]),
    ];
    snapshot("network_refusals", cases.map(refusal).join("\n"));
}

#[test]
fn each_measure_has_its_table() {
    const CAMPUS: &str = "examples/campus.edges";
    snapshot_runs(
        "network_measures",
        &[
            &["network", CAMPUS, "--between", "Library", "Lab", "--simulate", "1000"],
            &["network", CAMPUS, "--node", "Hub=99.9%", "--importance", "--simulate", "1000"],
            &["network", CAMPUS, "--counts"],
            &["network", CAMPUS, "--approx", "--format", "json"],
            &["network", CAMPUS, "--format", "csv"],
        ],
    );
    let ring = |flags: &[&str]| {
        run_with_input(&[&["network"], flags].concat(), "a b\nb c\nc d 0.9\nd a\na c 1\nb d\n").to_string()
    };
    let runs = [ring(&["-p", "0.9", "-p", "0.999999"]), ring(&["-p", "0.999999", "--approx"]), ring(&["--polynomial"])];
    snapshot("network_sweeps", runs.join("\n"));
    assert_eq!(
        run(&["network", "--between", "Hub", "Lab", CAMPUS]).stdout,
        run(&["network", CAMPUS, "--between", "Hub", "Lab"]).stdout
    );
}

#[test]
fn hubs_are_found_among_many_nodes_that_hang_from_them() {
    let mut network = Network::new();
    for (hub, leaf) in ["a", "b", "c"].into_iter().flat_map(|hub| (0..200).map(move |leaf| (hub, leaf))) {
        network.link(hub, &leaf.to_string(), (hub == "c").then(|| 0.into())).unwrap();
    }
    let chance = network.between(&["a", "b"]).unwrap().chances(&[Fraction::new(1, 2)], &Context::new()).unwrap();
    assert_eq!(
        Fraction::from(1) - &chance[0],
        Fraction::new(BigUint::from(3_u8).pow(200), BigUint::from(4_u8).pow(200))
    );
}

#[test]
fn a_long_ring_is_whole_with_all_its_links_or_all_but_one() {
    let (mut ring, context, ps) = (Network::new(), Context::new(), [Fraction::new(999, 1000)]);
    (0..600).for_each(|node| ring.link(&node.to_string(), &((node + 1) % 600).to_string(), None).unwrap());
    let chance = Fraction::new(BigUint::from(999_u32).pow(599) * (999_u32 + 600), BigUint::from(1000_u32).pow(600));
    let bounds = &ring.bounds(&ps, &context).unwrap()[0];
    assert!(bounds.contains(&chance) && (bounds.end() - bounds.start()).to_f64() < 1e-100);
    assert_eq!(ring.chances(&ps, &context).unwrap(), [chance]);
}

const BRIDGE: &str = "s -> a 0.9\ns -> b 0.9\na b 0.9\na -> t 0.9\nb -> t 0.8\n";

#[test]
fn arrows_are_read_in_every_form() {
    let files = [
        "s -> a 0.9\nt <- a 0.8\nt -- s 0.5",
        "s->a 0,9\na → t 0,8\nt <-> s 0,5",
        "s -> a,0.9\na -> t,0.8\nt,s,0.5",
        "Source,Target,Type,Reliability\ns,a,Directed,0.9\na,t,Directed,0.8\nt,s,Undirected,0.5",
        "graph [ directed 1 node [ id 1 label \"s\" ] node [ id 2 label \"a\" ] node [ id 3 label \"t\" ] \
         edge [ source 1 target 2 p 0.9 ] edge [ source 2 target 3 p 0.8 ] edge [ source 3 target 1 p 0.5 ] \
         edge [ source 1 target 3 p 0.5 ] ]",
    ];
    for file in files {
        let chance =
            |ends| file.parse::<Network>().expect(file).between(ends).unwrap().chances(&[1.into()], &Context::new());
        assert_eq!(
            [chance(&["s", "t"]), chance(&["t", "s"])].map(|it| it.unwrap()[0].to_string()),
            ["43/50", "1/2"],
            "{file}"
        );
    }
}

#[test]
fn one_way_links_and_cuts() {
    let asked: [&[&str]; 7] = [
        &["--between", "s", "t"],
        &["--between", "t", "s"],
        &["--between", "s", "t", "--cuts", "--nodes", "0.99"],
        &["--between", "s", "t", "a", "--cuts", "2", "--format", "csv"],
        &["--undirected"],
        &[],
        &["--between", "s", "t", "--cuts", "0"],
    ];
    let runs = asked.map(|flags| run_with_input(&[&["network", "-"], flags].concat(), BRIDGE).to_string());
    snapshot("network_one_way", runs.join("\n"));
}

#[test]
fn a_dense_network_is_refused_by_its_forecast() {
    let links = String::from_iter((0..20).flat_map(|a| (0..a).map(move |b| format!("{a} {b} 0.9\n"))));
    let error =
        links.parse::<Network>().unwrap().chances(&[1.into()], &Context::new().max_memory(16 << 30)).unwrap_err();
    assert!(error.message().starts_with("this network needs"), "{error}");
}

#[test]
fn directions_are_read_however_they_are_written() {
    let run = |text: &str| {
        let network = NetworkReader::default().read(text)?;
        Ok::<_, oddsmith::Error>(
            network.between(&["a", "c"])?.chances(&[Fraction::new(9, 10)], &Context::new())?[0].to_string(),
        )
    };
    for text in [
        "a -> b\nb ->c\nc-> a",
        "a -> b;\nb -> c\nc->a;",
        "a -> b: 0.9\nb -> c: 0.9\na <- c: 0.9",
        "from,to,directed\na,b,Y\nb,c,N\nc,a,1.0",
        "from,to,direction\na,b,one-way\nb,c,two-way\nc,a,one-way",
        "from,direction,to,p\na,->,b,0.9\nb,<->,c,0.9\na,<-,c,0.9",
        "from,to,flow\nb,a,<-\nb,c,both\nc,a,forward",
        "Source,Target,Edge Type\na,b,Directed\nb,c,Undirected\nc,a,Directed",
        "from,to,bidirectional\na,b,no\nb,c,yes\nc,a,no",
        "from,to,type,is_directed\na,b,fibre,true\nb,c,copper,\nc,a,fibre,true",
    ] {
        assert_eq!(run(text).unwrap(), "81/100", "{text}");
    }
    for text in [
        "a -> b,0.9\nb -> c,0.9\na -> c 0.5",
        "a -> b,c\nb -> c\na -> c",
        "from,to,oneway\na,b,yes\nb,c,no\na,c,-1",
        "from,to,direction\na,b,north\nb,c,east\nc,a,west",
        "Source,Target,Type\na,b,Directed\nb,c,Directd\nc,a,Directed",
        "Source,Target,Type\na,b,Directed\nb,c,\nc,a,Directed",
    ] {
        assert!(run(text).is_err(), "{text}");
    }
}
