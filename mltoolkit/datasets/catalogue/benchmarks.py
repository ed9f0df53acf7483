"""The benchmark sets, each pinned to a commit and a checksum."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from mltoolkit.datasets._errors import DataError, suggestion
from mltoolkit.datasets.catalogue.digits import make_digits
from mltoolkit.datasets.catalogue.entry import CatalogueEntry, RemoteFile

_RAW = "https://raw.githubusercontent.com"
_LFS = "https://media.githubusercontent.com/media"
_MULAN = f"{_RAW}/tsoumakas/mulan/43f6389095ad71984264db4387a8074b22bc7d4a/data/multi-label"
_LANGLOG = f"{_RAW}/mrapp-ke/MLRL-Boomer/9041bf230655848fc77f60b38a46596e08d9975a/python/tests/res/data"
_BOOMER = f"{_RAW}/mrapp-ke/MLRL-Boomer/8c87eb359cce2378c0b39140a0d826c53fa521f3/data"
_SLASHDOT = f"{_RAW}/lehneres/edu.uni-tuebingen/c3276a50e69e076dc9e1dd41632c898fe10987de/data"
_RCV1 = f"{_RAW}/ZesenChen/multi-label-dataset/5f20611a8d70aa0de7eb6edf6cf568d271ed0043"
_MLC_TOOLBOX = f"{_RAW}/KKimura360/MLC_toolbox/e7987792cc26a81028395a0761b65b2bc89364bd/dataset/matfile"
_TMC2007 = (
    f"{_RAW}/ruchi-9/Handling-Tail-Labels-with-Data-Augmentation-and-Self-Training"
    "/dc04f81cbf0a2e9029144efbd33ea8952e1ac37b/Datasets"
)
_YAHOO = f"{_RAW}/chengyshaq/LE-TLLR/2573e608dffe072d32b44c944a98ce1b39cb426b/data"
_ARTS = f"{_RAW}/Mao158/LSMM/acdf24c3fefade75a5542b7c915eb4ec55ff0b24/dataset"
_PLANT = f"{_RAW}/hxtruong6/pre-order-for-mlc/ee3fb221be91d03bcb72146483ed7fa81f2ede5e/data"
_YEAST_PML = (
    f"{_RAW}/fangyan1221/partial-multi-label-learning/6d93795c88c104c5b0cb50bcb6e2f2515c1fbe4f"
    "/PML%20real-world%20datasets"
)
_DELICIOUS_XC = f"{_RAW}/aresPanos/mlgpf/54961660a62fd449b99848015d5ca020defd9412/data/delicious"
_LARGE = f"{_LFS}/mrapp-ke/Boomer-Datasets/f7e13d57a83f95c00098252641d69f78a8d0c204"

# Under each set's name: its data file, then any test file, then any XML file of labels.
# The checksums of the ARFF files at _LARGE are the publisher's; all others were computed from the files.
_SHA256 = {
    "cal500/cal500.arff": "cfe6097ba5fd6e8584e54911ab9783dcab34e898446b7c9370c71d477eae56d3",
    "cal500/cal500.xml": "877e128531268d7661faa3e44f7bb43cbcda829c0895e49879168775b192728c",
    "emotions/emotions-train.arff": "bbe704106c79bb8fb99c1d1d2e9bde081d6a2daeb01f100862f11fd91a3c1f98",
    "emotions/emotions-test.arff": "f13d4b746b7b5c8eb484bd751d6ac463d4560dff998a93516a5c1fe35daf6c8f",
    "emotions/emotions.xml": "dbce8e6ccbbb2fcbfd9e9edbb230d7ed12692c6e13f59fdbc0161fa9b6cf2dc0",
    "genbase/genbase-train.arff": "37670db2c2b308a1c163d05501819526f1d65d659638ddfb76812d4ce384b5c6",
    "genbase/genbase-test.arff": "0e988520bedab39aa3f23f08f646c769bcdb6f9119ee298fd92b37127b226a36",
    "genbase/genbase.xml": "198e8a1d7070e9603119e02e626cedc589db7577339b307b06f5192047b69eb9",
    "medical/medical-train.arff": "c764f45756ab1c553b8b4eaaf5605a5610a43bbbcf37492d0f1a12bf9c9e2244",
    "medical/medical-test.arff": "6be472e75a6c0b0916187f343a398011b1b26f8f0ddc682c575312ad3532f6c4",
    "medical/medical.xml": "51fa9d5c09e48caff3f0a0c75db1c9aa85944f8e35451f3ad8bd56fc422286ce",
    "langlog/langlog.arff": "c680833ef5163d67a6a13c06c277420abb125c164a30b0fcf874383324d3cf95",
    "langlog/langlog.xml": "5110d363b6d047c96ca27769d7f033cd8c195e9701e7107e1071d4b7ae51195b",
    "enron/enron-train.arff": "2988cefc1cdf7a8004a20ef84615cc8fa1b5d7434c16687283b41454e2d9d194",
    "enron/enron-test.arff": "2f3aad54a8f54caaab4ab01246fe9dd385ba944a2633028f52747b57eac5474e",
    "enron/enron.xml": "ed40c92d7f613eed51714912cab10dddc4ce456262137d8fef230d44c7f4457b",
    "image/image-train.arff": "26bdac46f5eda9aa44adf8496787242a5a9d3cd2c5fa284d36b9d5221e0b92b6",
    "image/image-test.arff": "7ae850e486b4490b2fa55a06c0b67f2b5bf5406fbf9f2b80fc78acffa2066a26",
    "image/image.xml": "d1feb933924093f582052b20a1c1417ebcca5ca6267c5973fdc32a2f49014afc",
    "scene/scene-train.arff": "b53ba93bdf412de922e3960389bcee24744fa3e872ce610511fc1d750888b64d",
    "scene/scene-test.arff": "ea38d20296b3ff7e220f477a3b802a9bcb2d768881fe6ee163efbc97ea527a42",
    "scene/scene.xml": "55d8b247b949ad5c52e5a73d8c6775ec6e5469ce9682465b45b333b68ee4bcc5",
    "yeast/yeast-train.arff": "e759dc991ff54694a4ff9c4314f3be0d6fd2b1994a4b563f57e416394c6aebbd",
    "yeast/yeast-test.arff": "4aaac102bff9669a765bf0b378602e5cc8c3b181048282e2f003117b496d552a",
    "yeast/yeast.xml": "c3056cc26444b5158b1588d1b73bec9c45429e10f0957ad085903423cb81f247",
    "slashdot/SLASHDOT-F.arff": "35c7b933211fc39c623252f2289de1460f588265a3df8be2c97f3090708476eb",
    "slashdot/SLASHDOT-F.xml": "bbcc6b7fcf22feb27c9810aec6f6db513bcdc021b1dfbfa2d22a3be025085028",
    "corel5k/Corel5k-train-sparse.arff": "19eb253c447144bea74ffa86b4731a56022addae2ba7d0aab72ad07fdc02e9b3",
    "corel5k/Corel5k-test-sparse.arff": "e8f8e9cd052c43ba7bdfdf99d242f461fc8c2a03163466d921e576887b51d8a7",
    "corel5k/Corel5k.xml": "54ef6a6ccb7ca9b77524052b34b306d5d501661a5609b9d1cc7085b2b597679d",
    "rcv1s1/rcv1subset1_top944.mat": "b2ee886a52fc33753a246afd5025e5e1bc91be8bc95533798e9abf87974f8495",
    "rcv1s2/rcv1subset2_top944.mat": "dcf47e73085ddc9ecd845c7574fe7762559db66dcdd6dd47a2864424ddda28b6",
    "bibtex/bibtex-train.arff": "8dcc9de6e0b2cebaec8c1f4fac78431adeeb73cfd3ab879b530a66d366e59174",
    "bibtex/bibtex-test.arff": "9b03329cde64d3f994bdf7fbbac3f3b10fe185c311cb9ae725475f59c7f3f922",
    "bibtex/bibtex.xml": "08fe20013c1e75dcf1888c185f5187c95e76495b8518ce289b4d3afce38d1232",
    "corel16k1/corel16k1.mat": "2412babc3b217db8e00aaaa15942c4afdfb3f4e1a3da447d5cdaa893f6f32eb7",
    "corel16k2/corel16k2.mat": "eb7bfd435b5091eabb5f0f0a13d4ebff777f2995163842f3974ecd99c9d0e882",
    "tmc2007/tmc2007.mat": "935b86d0bf176fb4720ecb09c27721f303311a92f7971c24f9eeca1e5b3a373e",
    "reference/Reference.mat": "10b07323fd29ff8322cf2c446112da114dc11f2ac3f2fff67a48eaf1af65d224",
    "computers/Computers.mat": "b12128c38fdae60fa8257bb86607a31f3181512caf5db1eb0d14eec9436d582b",
    "birds/birds-train.arff": "8f215db6ee163149901e753977f631ba8bea0e0e8e1abc42b234414822f8ae36",
    "birds/birds-test.arff": "51ba6326d65ccdd7c755b6461280eb6d2769c7f59d8e12fd4250f91e6ca28326",
    "birds/birds.xml": "0f4ea547b2b3d538c8402662daf689e0d4520cc8b4f5ba113c2e7c01700f010f",
    "flags/flags-train.arff": "1861cdab7f8baf1aef6fb6198f304465ddfd99b7f9a435337c604119522df3c5",
    "flags/flags-test.arff": "09f6136fae47dcc2f0f491efd6401a11072cbfb0bfbb2666c63b35bb06aeeb16",
    "flags/flags.xml": "7c9ed21a91b716b91f811323e20ee5a260ea2da62a5edcfeb1b91ec855a48f17",
    "arts/arts.mat": "0b05531cd1afd6c74fa2bbdd3910d951dbc989aed43ff3e3cc3e46b8bfa946f1",
    "education/Education.mat": "1c5cd502083335f2b91257ac14e60a094839ad86c33ddbe911e3c94e1bf45cc6",
    "delicious/delicious.mat": "f2853b2b220aea96bce7830d14b47e000c8ac5b6c5261d49ee89ae1ad67f387a",
    "ohsumed/ohsumed.arff": "bf7671968db70a99a684d2d6f3a11a7dbf5e956681856eb5f008b9e9ee76fe1e",
    "ohsumed/ohsumed.xml": "d94524f27a1d49510e5477c5b1f67f63c780d1e84fe12a658acaa4c1acb4ee9e",
    "plant_pseaac/PlantPseAAC.arff": "50d1a08e8c27fbff0d536f096f6ab644a023ce44ca35a3e2b69d9a87cd32e4c7",
    "yeast_mf/YeastMF.mat": "bd42e51ec848d847ef00d27574982c8ebc0f516246c68c6952d3ddf9424f02a7",
    "yeast_cc/YeastCC.mat": "8df70196c615551b39bcd819b3a3d099e2a40e9dfcf2ca5cb13271c3dbad23bf",
    "delicious_xc/train.txt": "5909fd69abad641f4f3ef76f85595a5562c0d2450ab50c654361c1f42993c965",
    "delicious_xc/test.txt": "3cb2f10efa363366a6886357f96fe25c3d6a5724dcf7f3273f6d9277345a190e",
    "eurlex_sm/eurlex-sm.arff": "2ce96d25c074cda68fd220fbde30141f2238170e8cfcba9ab3991ce998057ddc",
    "eurlex_sm/eurlex-sm.xml": "67cdd41c7d7a8cac113f1dc0cf42c9fbd64470363a02cdeb4e06f5a6b62217b8",
    "eurlex_dc/eurlex-dc.arff": "351bc00056e5fddd34e6f00fe628d1f6952d0a71a89566fee1865edca74fd46e",
    "eurlex_dc/eurlex-dc.xml": "f2c1446c7cd61ba81935b8bb10055afbfeb2fe40615d6f54c935e6a60ee6e9e0",
    "mediamill/mediamill.arff": "ad7e629d599ac1c80dfabe32fb9f18be28accd8e902515a461497bc48760a72b",
    "mediamill/mediamill.xml": "960991532485541a885868c269bf454a6ecdcea3f821ad29ae516eaa5a1bd43b",
}


def _entry(name: str, domain: str, host: str, citation: str, **details: Any) -> tuple[str, CatalogueEntry]:
    files = []
    for key, sha256 in _SHA256.items():
        owner, file = key.split("/")
        if owner == name:
            folder = host.replace(_LFS, _RAW) if file.endswith(".xml") else host  # Git LFS holds only data
            files.append(RemoteFile(file, f"{folder}/{file}", sha256))
    return name, CatalogueEntry(citation, domain, tuple(files), **details)


_BARNARD = "Barnard, Duygulu, Forsyth, de Freitas, Blei & Jordan 2003"
_ENRON = "Klimt & Yang 2004; UC Berkeley Enron Email Analysis Project; Read, Pfahringer & Holmes 2008"
_GONCALVES = "Gonçalves, Plastino & Freitas 2013, after UCI Flags"
_TROHIDIS = "Trohidis, Tsoumakas, Kalliris & Vlahavas 2008"
_TURNBULL = "Turnbull, Barrington, Torres & Lanckriet 2008"
_UCI_DIGITS = "Overlays of UCI's handwritten digits (Alpaydin & Kaynak 1998)"
_UEDA = "Ueda & Saito 2002, as reduced by Zhang & Zhou 2007"
_SETS = [
    _entry("digits", "images", "", _UCI_DIGITS, make=make_digits),
    _entry("cal500", "music", f"{_MULAN}/cal500", _TURNBULL, scaling="minmax"),
    _entry("emotions", "music", f"{_MULAN}/emotions", _TROHIDIS, scaling="minmax"),
    _entry("genbase", "biology", f"{_MULAN}/genbase", "Diplaris, Tsoumakas, Mitkas & Vlahavas 2005"),
    _entry("medical", "text", f"{_MULAN}/medical", "Pestian et al. 2007"),
    _entry("langlog", "text", _LANGLOG, "Read 2010"),
    _entry("enron", "text", f"{_MULAN}/enron", _ENRON),
    _entry("image", "images", _BOOMER, "Zhang & Zhou 2007"),
    _entry("scene", "images", f"{_MULAN}/scene", "Boutell, Luo, Shen & Brown 2004"),
    _entry("yeast", "biology", f"{_MULAN}/yeast", "Elisseeff & Weston 2001"),
    _entry("slashdot", "text", _SLASHDOT, "Read 2010"),
    _entry("corel5k", "images", f"{_MULAN}/corel5k", "Duygulu, Barnard, de Freitas & Forsyth 2002"),
    _entry("rcv1s1", "text", _RCV1, "Lewis, Yang, Rose & Li 2004 (Reuters RCV1-v2)"),
    _entry("rcv1s2", "text", _RCV1, "Lewis, Yang, Rose & Li 2004 (Reuters RCV1-v2)"),
    _entry("bibtex", "text", f"{_MULAN}/bibtex", "Katakis, Tsoumakas & Vlahavas 2008"),
    _entry("corel16k1", "images", _MLC_TOOLBOX, _BARNARD),
    _entry("corel16k2", "images", _MLC_TOOLBOX, _BARNARD),
    _entry("tmc2007", "text", _TMC2007, "Srivastava & Zane-Ulman 2005"),
    _entry("reference", "text", _YAHOO, _UEDA),
    _entry("computers", "text", _YAHOO, _UEDA),
    _entry("birds", "audio", f"{_MULAN}/birds", "Briggs et al. 2013", scaling="minmax"),
    _entry("flags", "images", f"{_MULAN}/flags", _GONCALVES, scaling="minmax"),
    _entry("arts", "text", _ARTS, _UEDA),
    _entry("education", "text", _YAHOO, _UEDA),
    _entry("delicious", "text", _MLC_TOOLBOX, "Tsoumakas, Katakis & Vlahavas 2008"),
    _entry("ohsumed", "text", _BOOMER, "Hersh et al. 1994; Joachims 1998"),
    _entry("plant_pseaac", "biology", _PLANT, "Xu, Liu, Yin & Sun 2016", scaling="minmax"),
    _entry("yeast_mf", "biology", _YEAST_PML, "Yu et al. 2018", folder="yeast_pml"),
    _entry("yeast_cc", "biology", _YEAST_PML, "Yu et al. 2018", folder="yeast_pml"),
    _entry("delicious_xc", "text", _DELICIOUS_XC, "Tsoumakas, Katakis & Vlahavas 2008"),
    _entry("eurlex_sm", "text", _LARGE, "Loza Mencía & Fürnkranz 2008"),
    _entry("eurlex_dc", "text", _LARGE, "Loza Mencía & Fürnkranz 2008"),
    _entry("mediamill", "video", _LARGE, "Snoek, Worring, van Gemert, Geusebroek & Smeulders 2006"),
]
_ENTRIES = dict(_SETS)
CATALOGUE: Mapping[str, CatalogueEntry] = MappingProxyType(_ENTRIES)
"""The named data sets, read-only. Each entry has a `citation`, a `domain`, `files` and a `scaling`."""


def lookup(name: str) -> CatalogueEntry:
    if name not in CATALOGUE:
        nearest = suggestion(str(name), CATALOGUE, cutoff=0)
        raise DataError(f"No data set is called {name!r}.{nearest} Known: {', '.join(sorted(CATALOGUE))}.")
    return CATALOGUE[name]
